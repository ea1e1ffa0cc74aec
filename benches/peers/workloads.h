// Each workload sets up a launch of the given size, runs and checks it once, and returns it.

#ifndef WORKLOADS_H
#define WORKLOADS_H

#include "harness.h"

// workloads.c
Launch empty(int batch);
Launch saxpy(int n);
Launch reduce(int n);
Launch matmul(int n);
Launch matmul_naive(int n);
Launch transpose(int n);
Launch stencil(int n);
Launch histogram(int n);
Launch mandelbrot(int n);
Launch nbody(int n);
Launch black_scholes(int n);
Launch scan(int n);

// arrays.c
Launch spmv(int n);
Launch softmax(int rows);
Launch bitonic(int n);
Launch hash_rounds(int n);

// images.c
Launch convolution(int n);
Launch raycast(int n);
Launch sepia(int n);

// replay.c
Launch replay(const char *name);

#endif
