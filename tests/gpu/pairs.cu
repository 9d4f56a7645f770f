// Kernels with one fault each. NAME<false> has the fault, and NAME<true> differs only by its fix,
// so the fall in time is what that fix gains. check_stakes.py compares it with the summary's stake.
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

constexpr int COUNT = 1 << 26; // floats in each array: five times an H100's L2
constexpr int SIDE = 8192;
constexpr int BLOCK = 256;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Dependent arithmetic that the compiler cannot shorten.
__device__ float work(float value, int rounds) {
    for (int i = 0; i < rounds; i++) value = value * value * 0.25f + 0.5f;
    return value;
}

__global__ void fill(float *values) {
    unsigned mixed = thread_index() * 2654435761u;
    values[thread_index()] = ((mixed ^ mixed >> 15) * 2246822519u >> 8) / 16777216.0f;
}

__global__ void to_half(const float *in, half *out) { out[thread_index()] = in[thread_index()]; }

// The threads of a warp go down a column.
template <bool fixed> __global__ void column_order(const float *in, float *out) {
    int x = thread_index(), y = blockIdx.y;
    int at = fixed ? y * SIDE + x : x * SIDE + y;
    out[at] = in[at] + 1;
}

// One field of an array of structures is read.
template <bool fixed> __global__ void one_field(const float *in, float *out) {
    out[thread_index()] = in[thread_index() * (fixed ? 1 : 4)] * 2;
}

// Each warp's access starts one float into a sector.
template <bool fixed> __global__ void offset_rows(const float *in, float *out) {
    int at = thread_index() + (fixed ? 0 : 1);
    out[at] = in[at] * 2;
}

// Each thread sums a row of a shared tile, and the rows start in one bank.
template <bool fixed> __global__ void shared_rows(const float *in, float *out) {
    __shared__ float tile[BLOCK][fixed ? 33 : 32];
    for (int i = threadIdx.x; i < BLOCK * 32; i += BLOCK)
        tile[i / 32][i % 32] = in[blockIdx.x * BLOCK * 32 + i];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 32; i++) sum += ((volatile float *)tile[threadIdx.x])[i];
    out[thread_index()] = sum;
}

// Every thread adds to one total.
template <bool fixed> __global__ void one_total(const float *in, float *out) {
    float value = in[thread_index()];
    for (int step = 16; fixed && step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (!fixed || threadIdx.x % 32 == 0) atomicAdd(out, value);
}

// A histogram is counted in global memory.
template <bool fixed> __global__ void histogram(const float *in, unsigned *out) {
    __shared__ unsigned bins[BLOCK];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < COUNT / 4; i += gridDim.x * BLOCK)
        atomicAdd((fixed ? bins : out) + (int)(in[i] * 255), 1);
    __syncthreads();
    if (fixed) atomicAdd(out + threadIdx.x, bins[threadIdx.x]);
}

// A loop that is not unrolled puts its array in local memory.
template <bool fixed> __global__ void indexed_array(const float *in, float *out) {
    float window[32], sum = 0;
#pragma unroll
    for (int i = 0; i < 32; i++) window[i] = in[thread_index() + i * (COUNT / 32)];
    for (int round = 0; round < 4; round++) {
#pragma unroll(fixed ? 32 : 4)
        for (int i = 0; i < 32; i++) sum += window[i] = window[i] * sum + window[31 - i];
    }
    out[thread_index()] = sum;
}

// A product in which each thread computes one result, and not 4 by 4.
template <bool fixed> __global__ void one_result(const float *a, const float *b, float *c, int n) {
    constexpr int EACH = fixed ? 4 : 1;
    int x = blockIdx.x * 16 * EACH + threadIdx.x, y = blockIdx.y * 16 * EACH + threadIdx.y;
    float sums[EACH][EACH] = {};
    for (int k = 0; k < n; k++)
        for (int i = 0; i < EACH; i++)
            for (int j = 0; j < EACH; j++)
                sums[i][j] += a[(y + 16 * i) * n + k] * b[k * n + x + 16 * j];
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) c[(y + 16 * i) * n + x + 16 * j] = sums[i][j];
}

// A product on tensor cores that waits for each pair of tiles before it multiplies them.
template <bool fixed> __global__ void waited_tiles(const half *a, const half *b, float *c, int n) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half tiles[2][2][128][40];
    fragment<accumulator, 16, 16, 16, float> sums[2][4];
    for (auto &row : sums)
        for (auto &sum : row) fill_fragment(sum, 0);
    auto load = [&](int k) {
        for (int i = threadIdx.x; i < 1024; i += BLOCK) {
            int side = i / 512, row = i % 512 / 4, column = i % 4 * 8;
            const half *from = side ? b + blockIdx.x * 128 * n : a + blockIdx.y * 128 * n;
            half *to = &tiles[k / 32 % 2][side][row][column];
            if (fixed)
                __pipeline_memcpy_async(to, from + row * n + k + column, 16);
            else
                *(uint4 *)to = *(const uint4 *)(from + row * n + k + column);
        }
        if (fixed) __pipeline_commit();
    };
    int down = threadIdx.x / 64 * 32, across = threadIdx.x / 32 % 2 * 64;
    if (fixed) load(0);
    for (int k = 0; k < n; k += 32) {
        if (fixed)
            __pipeline_wait_prior(0);
        else
            load(k);
        __syncthreads();
        if (fixed && k + 32 < n) load(k + 32);
        for (int half_k = 0; half_k < 32; half_k += 16)
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 4; j++) {
                    fragment<matrix_a, 16, 16, 16, half, row_major> left;
                    fragment<matrix_b, 16, 16, 16, half, col_major> right;
                    load_matrix_sync(left, &tiles[k / 32 % 2][0][down + 16 * i][half_k], 40);
                    load_matrix_sync(right, &tiles[k / 32 % 2][1][across + 16 * j][half_k], 40);
                    mma_sync(sums[i][j], left, right, sums[i][j]);
                }
    }
    c += (blockIdx.y * 128 + down) * n + blockIdx.x * 128 + across;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 4; j++)
            store_matrix_sync(c + 16 * i * n + 16 * j, sums[i][j], n, mem_row_major);
}

// Constants without an f make the arithmetic double.
template <bool fixed> __global__ void double_constants(const float *in, float *out) {
    float value = in[thread_index()];
    for (int i = 0; i < 64; i++) value = fixed ? value * 0.9f + 0.1f : value * 0.9 + 0.1;
    out[thread_index()] = value;
}

// A loop divides by a number that does not change.
template <bool fixed> __global__ void division(const float *in, float *out, float by) {
    float value = in[thread_index()], inverse = 1 / by;
    for (int i = 0; i < 64; i++) value = (fixed ? value * inverse : value / by) + 1;
    out[thread_index()] = value;
}

// Exact sines are computed where fast ones would do.
template <bool fixed> __global__ void exact_sines(const float *in, float *out) {
    float value = in[thread_index()];
    for (int i = 0; i < 32; i++) value = fixed ? __sinf(value + 1) : sinf(value + 1);
    out[thread_index()] = value;
}

// One thread in four has much work, and not one warp in four.
template <bool fixed> __global__ void odd_threads(const float *in, float *out) {
    bool busy = (fixed ? threadIdx.x / 32 + blockIdx.x : threadIdx.x) % 4 == 0;
    out[thread_index()] = work(in[thread_index()], busy ? 1024 : 16);
}

// The fixed launch has 2,048 blocks, and the other has 32.
template <bool fixed> __global__ void few_blocks(const float *in, float *out) {
    for (int i = thread_index(); i < COUNT / 4; i += gridDim.x * BLOCK) out[i] = work(in[i], 8);
}

// The faulty launch asks for so much shared memory that an SM holds two blocks.
template <bool fixed> __global__ void unused_shared(const float *in, float *out) {
    out[thread_index()] = work(in[thread_index()], 8);
}

// The faulty launch has blocks of one warp.
template <bool fixed> __global__ void tiny_blocks(const float *in, float *out) {
    out[thread_index()] = work(in[thread_index()], 8);
}

// The first warp does all of its block's work, while the others wait for it.
template <bool fixed> __global__ void one_warp(const float *in, float *out) {
    int workers = fixed ? BLOCK : 32, first = blockIdx.x * 4096;
    for (int i = threadIdx.x; threadIdx.x < workers && i < 4096; i += workers)
        out[first + i] = work(in[first + i], 8);
    __syncthreads();
    if (threadIdx.x == BLOCK - 1) out[first] += 1;
}

// The faulty launch has a few blocks more than one wave, and the fixed one exactly one wave.
template <bool fixed>
__global__ void __launch_bounds__(1024, 2) late_blocks(const float *in, float *out) {
    for (int i = thread_index(); i < COUNT / 4; i += gridDim.x * 1024) out[i] = work(in[i], 256);
}

// A triangle's rows go to the blocks in runs, so the last blocks get the long ones.
template <bool fixed> __global__ void triangle(const float *in, float *out) {
    for (int i = 0; i < SIDE / gridDim.x; i++) {
        int row = fixed ? i * gridDim.x + blockIdx.x : blockIdx.x * (SIDE / gridDim.x) + i;
        for (int x = threadIdx.x; x <= row; x += blockDim.x)
            out[row * SIDE + x] = work(in[row * SIDE + x], 128);
    }
}

// Each thread moves one byte, and not 16.
template <bool fixed> __global__ void single_bytes(const unsigned char *in, unsigned char *out) {
    if (fixed) {
        uint4 value = ((const uint4 *)in)[thread_index()];
        ((uint4 *)out)[thread_index()] = {~value.x, ~value.y, ~value.z, ~value.w};
    } else {
        out[thread_index()] = ~in[thread_index()];
    }
}

// A block's sum takes a barrier at each halving, where shuffles need one in all.
template <bool fixed> __global__ void many_barriers(const float *in, float *out) {
    __shared__ float sums[1024];
    float value = in[thread_index()];
    if (fixed) {
        for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
        if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
        __syncthreads();
        if (threadIdx.x >= 32) return;
        value = sums[threadIdx.x];
        for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    } else {
        for (int step = 512; step; step /= 2) {
            sums[threadIdx.x] = value;
            __syncthreads();
            if (threadIdx.x < step) value += sums[threadIdx.x + step];
            __syncthreads();
        }
    }
    if (threadIdx.x == 0) out[blockIdx.x] = value;
}

template <bool fixed> static void launch_all(const float *in, const half *halves, float *out) {
    const int all = COUNT / BLOCK, quarter = all / 4, n = 2048, tile = fixed ? 64 : 16;
    int sms = 0;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaFuncSetAttribute(unused_shared<fixed>, cudaFuncAttributeMaxDynamicSharedMemorySize, 98304);
    column_order<fixed><<<dim3(SIDE / BLOCK, SIDE), BLOCK>>>(in, out);
    one_field<fixed><<<quarter, BLOCK>>>(in, out);
    offset_rows<fixed><<<all - 1, BLOCK>>>(in, out);
    shared_rows<fixed><<<all / 32, BLOCK>>>(in, out);
    one_total<fixed><<<all / 64, BLOCK>>>(in, out);
    histogram<fixed><<<sms * 8, BLOCK>>>(in, (unsigned *)out);
    indexed_array<fixed><<<all / 32, BLOCK>>>(in, out);
    one_result<fixed><<<dim3(n / tile, n / tile), dim3(16, 16)>>>(in, in + n * n, out, n);
    waited_tiles<fixed><<<dim3(32, 32), BLOCK>>>(halves, halves + COUNT / 4, out, 4096);
    double_constants<fixed><<<quarter, BLOCK>>>(in, out);
    division<fixed><<<quarter, BLOCK>>>(in, out, 3);
    exact_sines<fixed><<<quarter, BLOCK>>>(in, out);
    odd_threads<fixed><<<quarter / 4, BLOCK>>>(in, out);
    few_blocks<fixed><<<fixed ? 2048 : 32, BLOCK>>>(in, out);
    unused_shared<fixed><<<quarter, BLOCK, fixed ? 0 : 98304>>>(in, out);
    tiny_blocks<fixed><<<COUNT / 4 / (fixed ? BLOCK : 32), fixed ? BLOCK : 32>>>(in, out);
    one_warp<fixed><<<COUNT / 4096, BLOCK>>>(in, out);
    late_blocks<fixed><<<2 * sms + (fixed ? 0 : 8), 1024>>>(in, out);
    triangle<fixed><<<128, 1024>>>(in, out);
    single_bytes<fixed>
        <<<fixed ? all / 8 : all * 2, BLOCK>>>((const unsigned char *)in, (unsigned char *)out);
    many_barriers<fixed><<<COUNT / 4096, 1024>>>(in, out);
}

// With any argument, the fixed kernels run.
int main(int count, char **) {
    float *in, *out;
    half *halves;
    cudaMalloc(&in, COUNT * sizeof(float));
    cudaMalloc(&out, COUNT * sizeof(float));
    cudaMalloc(&halves, COUNT / 2 * sizeof(half));
    fill<<<COUNT / BLOCK, BLOCK>>>(in);
    to_half<<<COUNT / 2 / BLOCK, BLOCK>>>(in, halves);
    (count > 1 ? launch_all<true> : launch_all<false>)(in, halves, out);
    cudaDeviceSynchronize();
    if (cudaError_t error = cudaGetLastError()) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
}
