# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer, ASan and UBSan; `make fuzz-NAME` runs
# one. Seeds and past findings are the files in tests/fuzz/NAME/, and `make fuzz-replay` runs those
# alone. What a run discovers stays in $(FUZZ_BUILD)/corpus/NAME, and a failing input beside it.
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_CC ?= clang
# Instrumented and then unrolled, the exact coder's kernels would take minutes to compile.
FUZZ_CFLAGS = -O1 -g1 -mllvm -pragma-unroll-threshold=0 -Qunused-arguments -Wno-pass-failed \
	-fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp
FUZZERS = $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS = 180
fuzz-decoder: FUZZ_SECONDS = 1200
fuzz-decoder fuzz-reader: FUZZ_OPTIONS = -max_len=1500
fuzz-decoder replay-decoder fuzz-reader replay-reader: MORE_SEEDS = $(addprefix streams/,scenes random unusual invalid)

.PHONY: fuzz fuzz-replay fuzzers $(FUZZERS:%=fuzz-%) $(FUZZERS:%=replay-%)
fuzz: $(FUZZERS:%=fuzz-%)
fuzz-replay: $(FUZZERS:%=replay-%)

fuzzers:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' FUZZING=1 \
		$(FUZZERS:%=$(FUZZ_BUILD)/fuzz_%)

# Matrix products take the same path on any input, and checking them would take most of a run.
ifdef FUZZING
$(BUILD)/obj/common/exact/product%.o $(BUILD)/obj/common/exact/x86/product_%.o: override CFLAGS = -O2
endif

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(ARCHIVES)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 -close_fd_mask=3 \
		-print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/corpus/$*- $(FUZZ_OPTIONS) \
		$(FUZZ_BUILD)/corpus/$* tests/fuzz/$* $(MORE_SEEDS)

$(FUZZERS:%=replay-%): replay-%: fuzzers
	$(FUZZ_BUILD)/fuzz_$* -runs=0 -close_fd_mask=3 tests/fuzz/$* $(MORE_SEEDS)
