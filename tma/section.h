// A top-down result as JSON. It is the section "topdown" of a run, so keys are only ever added.
//
//     {"level": 2,                      the depth that was asked for
//      "cpu_id": "GenuineIntel-6-8F-8",
//      "user_only": false,              true if time in the kernel was not counted
//      ...TREE...,                      of the kind of core on which the target ran longest
//      "other_cores": [{...TREE...}]}   the other kinds, on a hybrid processor only
//
// where TREE is
//
//      "pmu": "cpu", "model": "spr", "model_title": "Intel Sapphire Rapids",
//      "estimate": "why",               only if the vendor does not define this tree
//      "core_seconds": 1.5,             counted on this kind of core
//      "groups": 3,                     of counters
//      "counted_pct": 33.3,             least share of that time for which a group was counted
//      "metrics": [{"name": "DRAM_Bound", "path": "Backend_Bound.Memory_Bound.DRAM_Bound",
//                   "level": 3, "value": 12.5, "unit": "% Stalls",
//                   "over_threshold": true,     the vendor's; absent if it has none or cannot tell
//                   "counted_pct": 33.3,        as above, of the groups behind this value
//                   "note": "..."}]             only if the value rests on an assumption
//
// "metrics" has the tree depth first, and then any Info_* and Bottleneck_* metrics, whose "level"
// is 0. What was not measured has "value": null and a "reason". Only "% Slots" values of the tree
// are shares of one whole; others overlap, and may be negative or above 100.
//
// Each value is also in the run's metrics under its path, those of "other_cores" under PMU/PATH.
// The run has the labels `tma_level` and `pmu_name`.
#ifndef HP_TMA_SECTION_H
#define HP_TMA_SECTION_H

#define HP_TOPDOWN_SECTION "topdown"

#endif
