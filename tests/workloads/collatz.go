// Nearly all of its time is in main.longestChain, on a goroutine.
package main

import (
	"os"
	"strconv"
)

//go:noinline
func longestChain(limit int) (longest int) {
	for start := 1; start < limit; start++ {
		steps := 0
		for n := start; n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		if steps > longest {
			longest = steps
		}
	}
	return longest
}

func worker(limit int, result chan int) {
	result <- longestChain(limit)
}

func main() {
	limit, _ := strconv.Atoi(os.Args[1])
	result := make(chan int)
	go worker(limit, result)
	if <-result == 0 {
		os.Exit(1)
	}
}
