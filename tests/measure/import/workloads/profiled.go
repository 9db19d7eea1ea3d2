// Writes cpu.pprof and heap.pprof with Go's own profiler.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var sum uint64
var kept []byte

//go:noinline
func spin() {
	for i := uint64(0); i < 100000000; i++ {
		sum = sum*sum + i
	}
}

//go:noinline
func hoard() {
	kept = make([]byte, 64<<20)
}

func main() {
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	spin()
	pprof.StopCPUProfile()
	hoard()
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.WriteHeapProfile(heap)
}
