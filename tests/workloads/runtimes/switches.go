// Spends its time off the goroutine's stack: allocating, and reading the clock.
package main

import "time"

var kept []byte
var sum uint64

func square(x uint64) uint64 { return x*x + 1 }

//go:noinline
func allocate() {
	for i := 0; i < 20; i++ {
		kept = make([]byte, 40000)
	}
}

//go:noinline
func watchClock() {
	for i := 0; i < 2000; i++ {
		sum += uint64(time.Now().UnixNano())
	}
}

//go:noinline
func compute() {
	for i := 0; i < 100000; i++ {
		sum = square(sum)
	}
}

func main() {
	for end := time.Now().Add(600 * time.Millisecond); time.Now().Before(end); {
		allocate()
		watchClock()
		compute()
	}
}
