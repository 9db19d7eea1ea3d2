-- The tables of topdown-profiler. fixture.h names the runs.
CREATE TABLE runs (run_id TEXT PRIMARY KEY, started_at TEXT, ended_at TEXT, duration_seconds REAL,
                   process_name TEXT, level INT, system_wide INT, labels TEXT);
CREATE TABLE samples (sample_id INTEGER PRIMARY KEY, run_id TEXT, timestamp REAL DEFAULT 0, cpu INT,
                      metric_name TEXT, value REAL, unit TEXT DEFAULT '%', status TEXT DEFAULT '');

WITH run(id, age, process, labels) AS (VALUES
  ('00000000', '-3 days', 'redis', '{"branch": "old"}'),
  ('aaaaaaaa', '-2 hours', 'redis', '{"branch": "main"}'),
  ('bbbbbbbb', '-1 hours', 'redis', '{"branch": "fix"}'),
  ('cccccccc', '-3 hours', 'nginx', '{"note": "=1+1, \"café\""}'))
INSERT INTO runs SELECT id || '-0000-4000-8000-000000000000',
  strftime('%Y-%m-%dT%H:%M:%f000+00:00', 'now', age), NULL, 30, process, 4, 0, labels FROM run;

WITH sample(id, name, value, unit) AS (VALUES
  ('00000000', 'Backend_Bound', 90, '%'),
  ('00000000', 'Retiring', 10, '%'),

  ('aaaaaaaa', 'Frontend_Bound', 15, '% Slots'),
  ('aaaaaaaa', 'Frontend_Bound.Fetch_Latency', 11, '% Slots'),
  ('aaaaaaaa', 'Frontend_Bound.Fetch_Latency.ICache_Misses', 70, '% Clocks'),
  ('aaaaaaaa', 'Frontend_Bound.Fetch_Bandwidth', 4, '% Slots <'),
  ('aaaaaaaa', 'Bad_Speculation', 7, 'slots'),
  ('aaaaaaaa', 'Bad_Speculation.Branch_Mispredicts', 4.5, '%_Slots'),
  ('aaaaaaaa', 'Bad_Speculation.Machine_Clears', 0, '% Slots'),
  ('aaaaaaaa', 'Backend_Bound', 40, '% Slots <'),
  ('aaaaaaaa', 'Backend_Bound', 50, '% Slots'),
  ('aaaaaaaa', 'Backend_Bound.Memory_Bound', 31.3, '% Slots'),
  ('aaaaaaaa', 'Backend_Bound.Memory_Bound.DRAM_Bound', 60, '% Stalls'),
  ('aaaaaaaa', 'Backend_Bound.Memory_Bound.DRAM_Bound.MEM_Latency', 55, '% Clocks'),
  ('aaaaaaaa', 'Backend_Bound.Memory_Bound.L3_Bound', 8, '% Stalls'),
  ('aaaaaaaa', 'Backend_Bound.Core_Bound', 13.7, '% Slots'),
  ('aaaaaaaa', 'Retiring', 33, '% Slots'),
  ('aaaaaaaa', 'Retiring.Light_Operations', 24, '% Slots'),
  ('aaaaaaaa', 'Retiring.Light_Operations.FP_Arith', 80, '% Uops'),
  ('aaaaaaaa', 'Retiring.Heavy_Operations', 9, '% Slots'),
  ('aaaaaaaa', 'Retiring.Heavy_Operations.Microcode_Sequencer', 6, '% Slots'),
  ('aaaaaaaa', 'Retiring.Heavy_Operations.Few_Uops_Instructions', 3, '% Slots'),
  ('aaaaaaaa', 'MUX', 99, '%'),
  ('aaaaaaaa', 'Bottleneck_Big_Code', 95, '% Slots'),
  ('aaaaaaaa', 'Info_Thread_IPC', 1.5, 'Metric'),

  ('bbbbbbbb', 'Frontend_Bound', 18, '%'),
  ('bbbbbbbb', 'Frontend_Bound.Fetch_Latency', 11.04, '%'),
  ('bbbbbbbb', 'Bad_Speculation', 7, '%'),
  ('bbbbbbbb', 'Bad_Speculation.Machine_Clears', 2, '%'),
  ('bbbbbbbb', 'Backend_Bound', 35, '%'),
  ('bbbbbbbb', 'Backend_Bound.Memory_Bound', 32.3, '%'),
  ('bbbbbbbb', 'Backend_Bound.Memory_Bound.DRAM_Bound', 20, '% Stalls'),
  ('bbbbbbbb', 'Backend_Bound.Memory_Bound.L3_Bound', 30, '% Clocks'),
  ('bbbbbbbb', 'Retiring', 40, '%'),
  ('bbbbbbbb', 'Retiring.Light_Operations', 36, '%'),
  ('bbbbbbbb', 'Retiring.Heavy_Operations', 4, '%'),

  ('cccccccc', 'Backend_Bound.Memory_Bound', 25, '%'),
  ('cccccccc', 'Backend_Bound.Memory_Bound.L3_Miss_Bound', 12, '% Stalls'),
  ('cccccccc', 'Frontend_Bound.Fetch_Latency.DSB_Switches', 9, '% Clocks'),
  ('cccccccc', 'Frontend_Bound.Fetch_Bandwidth.DSB', 1, '% Slots_est'))
INSERT INTO samples (run_id, metric_name, value, unit)
  SELECT id || '-0000-4000-8000-000000000000', name, value, unit FROM sample;
