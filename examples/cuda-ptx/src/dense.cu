// dense.ptx is from `nvcc -ptx -arch=sm_70 dense.cu`, without its comments and with its `.version`
// lowered to 7.0, which older drivers take too.

// A layer of a neural network: y = max(0, weights x + bias). The weights are stored by column.
extern "C" __global__ void dense(unsigned rows, const float *weights, const float *x, float bias,
                                 float *y, unsigned columns) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = bias;
#pragma unroll 1
    for (unsigned column = 0; column < columns; column++)
        sum += weights[(size_t)column * rows + row] * x[column];
    y[row] = sum > 0 ? sum : 0;
}
