// Indices, and the steps that they count ("Indices").
#include "tests/plain/network.h"
#include "tests/plain/pyramid/parts.h"

typedef struct {
    message *message;
    bias *adapted;
    integer rate_shift;
} bin_decoder;

static bool decode_bin(bin_decoder a, int i, integer log_odds) {
    integer p = logistic(log_odds);
    integer b = bit(a.message, p);
    integer *of = &a.adapted->of[i];
    *of = clamp(*of + (65536 * b - p) / shl(1, a.rate_shift), -shl(1, 20), shl(1, 20));
    return b;
}

integer read_index(message *m, const integer e[6], bias *adapted, integer rate_shift) {
    bin_decoder a = {m, adapted, rate_shift};
    integer o[6];
    for (int i = 0; i < 6; i++)
        o[i] = e[i] + shr(adapted->of[i], 8);
    if (!decode_bin(a, 0, o[0]))
        return 0;
    integer s = decode_bin(a, 1, o[1]) ? -1 : 1;
    if (!decode_bin(a, 2, o[2]))
        return s;
    integer n = 0;
    while (n < 26 && decode_bin(a, 3, o[3] - n * o[4]))
        n++;
    if (n == 0)
        return 2 * s;
    integer leading = shl(2 + decode_bin(a, 5, o[5]), n - 1);
    return s * (leading + bits(m, n - 1) + 1);
}

integer dequantise(integer i, integer size, integer recon_offset) {
    return sign(i) * min(absolute(i) * size + shr(recon_offset * size, 8), shl(1, 28));
}

integer part(integer v, integer share) {
    return shr(v * share + 16384, 15);
}

pair pair_of(integer a, integer b) {
    if (b == 0)
        return (pair){.share = 0};
    if (a == 0)
        return (pair){.share = 32768};
    integer share = shl(b, 15) / (a + b);
    return (pair){share, a < b ? part(a, share) : part(b, 32768 - share)};
}

// Of v >= 1, rounded down.
static integer square_root(integer v) {
    integer root = shl(1, (bitlength(v) - 1) / 2);
    for (integer add = root / 2; add > 0; add /= 2)
        if ((root + add) * (root + add) <= v)
            root += add;
    return root;
}

integer step_for(const pyramid *p, integer weight) {
    if (weight == 0)
        return 0;
    return clamp(shl(p->step, 8) / square_root(shl(weight, 8)), 4, shl(1, 25));
}
