# A second decoder, written from docs/format.md alone. It shares only the trained tables.
test: $(BUILD)/plain-decoder
$(BUILD)/plain-decoder: $(call objects,tests/plain common/tables)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@
