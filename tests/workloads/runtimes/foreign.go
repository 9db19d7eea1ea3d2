// Spends its time in C, in Go that C calls back, and in the handler of signals. Then it sleeps.
package main

/*
#include <signal.h>
void calledBack(void);
static __attribute__((noinline)) void spin_in_c(void) { for (volatile int i = 0; i < 500000; i++); }
static void call_back(void) { calledBack(); }
*/
import "C"

import (
	"syscall"
	"time"
)

var sum uint64

//export calledBack
func calledBack() {
	for i := 0; i < 500000; i++ {
		sum = sum*sum + 1
	}
}

//go:noinline
func interrupt() {
	for i := 0; i < 300; i++ {
		syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGWINCH)
	}
}

//go:noinline
func rest() {
	for syscall.Nanosleep(&syscall.Timespec{Nsec: 300e6}, nil) != nil {
	}
}

func main() {
	for end := time.Now().Add(600 * time.Millisecond); time.Now().Before(end); {
		C.spin_in_c()
		C.call_back()
		interrupt()
	}
	rest()
}
