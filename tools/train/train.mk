# Training need not agree to the last bit between machines, so it may fuse multiplications and sums.
$(BUILD)/obj/tools/train/backprop_%.o: override CFLAGS += -ffp-contract=fast
test: trainers
