// Launches 20 kernels a second apart, and prints the time at which each has finished.
#include <chrono>
#include <cstdio>
#include <thread>

__global__ void scale_and_add(int count, float factor, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] += factor * x[i];
}

int main() {
    const int count = 1 << 22;
    const int launches = 20;
    float *memory = nullptr;
    cudaMalloc(&memory, 2 * count * sizeof(float));
    cudaMemset(memory, 0, 2 * count * sizeof(float));
    for (int launch = 0; launch < launches; launch++) {
        scale_and_add<<<count / 256, 256>>>(count, 2.0f, memory, memory + count);
        cudaDeviceSynchronize();
        if (cudaError_t error = cudaGetLastError()) {
            std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
            return 1;
        }
        std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
        std::printf("finished %d %.6f\n", launch, now.count());
        std::fflush(stdout);
        std::this_thread::sleep_for(std::chrono::seconds(1));
    }
    cudaFree(memory);
}
