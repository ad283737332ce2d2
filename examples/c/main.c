/* Runs saxpy.cu on a GPU, or else on the CPU.
 *
 *     kernelpack build saxpy.cu -o saxpy.kpk
 *     cc main.c $(pkg-config --cflags --libs kernelpack) -o saxpy && ./saxpy saxpy.kpk
 */
#include <kernelpack/kernelpack.h>
#include <stdio.h>

enum { count = 1000, block = 256 };

static kp_status upload(const kp_device* device, const float* values, kp_memory** memory,
                        kp_error** error) {
  const uint64_t size = count * sizeof(float);
  const kp_status status = kp_memory_allocate(device, KP_MEMORY_DEVICE, size, memory, error);
  return status != KP_OK ? status : kp_memory_write(*memory, 0, values, size, NULL, error);
}

static kp_status launch(const kp_kernel* saxpy, float a, const kp_memory* x, const kp_memory* y,
                        kp_error** error) {
  const kp_launch_config config = {.struct_size = sizeof config,
                                   .grid = {(count + block - 1) / block, 1, 1},
                                   .block = {block, 1, 1}};
  const kp_argument arguments[] = {kp_argument_integer(count), kp_argument_real(a),
                                   kp_argument_memory(x, KP_SCALAR_FLOAT32),
                                   kp_argument_memory(y, KP_SCALAR_FLOAT32)};
  return kp_kernel_launch(saxpy, &config, arguments, 4, error);
}

int main(int word_count, char** words) {
  if (word_count != 2) {
    fputs("Usage: saxpy PACK\n", stderr);
    return 2;
  }

  float values[count];
  for (int i = 0; i < count; ++i) {
    values[i] = (float)i;
  }

  /* KP_OK is 0, so the first failure ends the chain. */
  kp_error* error = NULL;
  kp_pack* pack = NULL;
  const kp_device* device = NULL;
  kp_kernel* saxpy = NULL;
  kp_memory* x = NULL;
  kp_memory* y = NULL;
  const int failed =
      kp_pack_open(words[1], &pack, &error) || kp_device_best(pack, &device, &error) ||
      kp_kernel_load(pack, "saxpy", device, &saxpy, &error) || upload(device, values, &x, &error) ||
      upload(device, values, &y, &error) || launch(saxpy, 2, x, y, &error) ||
      kp_memory_read(y, 0, values, sizeof values, NULL, &error);

  if (failed) {
    fprintf(stderr, "%s\n", kp_error_message(error));
  } else {
    printf("y[%d] = %g\n", count - 1, values[count - 1]);
  }

  kp_error_release(error);
  kp_pack_release(pack);
  kp_kernel_release(saxpy);
  kp_memory_release(x);
  kp_memory_release(y);
  return failed;
}
