/* One layer in portable C. The other levels take theirs from the architecture's folder. */
#include "common/network/kernels.h"

#include <string.h>

#include "common/dsp/minmax.h"

#ifdef TRC_NEON
#include "common/network/arm/layer.h"
#define RUN_LAYER trc_run_layer_neon
#else
#define RUN_LAYER TRC_KERNEL(trc_run_layer)
#endif

#if !defined(TRC_AVX2) && !defined(TRC_NEON)
void trc_run_layer_c(const trc_layer *layer, const int16_t *input, const trc_layer_output *to) {
    uint32_t sums[TRC_NETWORK_MAX_WIDTH];
    size_t outputs = (size_t)layer->outputs;
    memcpy(sums, layer->biases, outputs * sizeof *sums);
    for (int i = 0; i < layer->inputs; i += 2) {
        int32_t even = input[i], odd = input[i + 1];
        const int16_t *weights = layer->weights + (size_t)i * outputs;
        if (even || odd)
            for (size_t o = 0; o < outputs; o++)
                sums[o] += (uint32_t)(even * weights[2 * o]) + (uint32_t)(odd * weights[2 * o + 1]);
    }
    if (to->sums)
        memcpy(to->sums, sums, outputs * sizeof *sums);
    int32_t min = to->min;
    for (size_t o = 0; o < outputs; o++)
        to->output[o] = (int16_t)trc_clamp32((int32_t)sums[o] >> layer->shift, min, INT16_MAX);
}
#endif

const trc_network_kernels TRC_KERNEL(trc_network_kernels) = {RUN_LAYER};
