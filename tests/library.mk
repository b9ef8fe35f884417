# What the library's own tests need beyond the usual rules.
$(BUILD)/tests/test_memory: private LDFLAGS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc

test: $(addprefix $(BUILD)/,decoder-alone decoder-portable random-stream library-example)

$(BUILD)/decoder-alone: $(BUILD)/obj/tests/decoder_alone.o $(DECODER_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/library-example: docs/library.md $(BUILD)/libterrace.a
	awk '/^```/ { inside = $$0 == "```c"; next } inside' $< | \
		$(CC) $(CFLAGS) $(LDFLAGS) -Wall -Icommon -x c - -x none $(BUILD)/libterrace.a $(LIBRARY_LIBS) -o $@

# The same decoder without vector instructions.
.PHONY: $(BUILD)/decoder-portable
$(BUILD)/decoder-portable:
	$(MAKE) BUILD=$(BUILD)/portable CPPFLAGS='$(CPPFLAGS) -DTRC_PORTABLE' $(BUILD)/portable/decoder-alone
	ln -sf portable/decoder-alone $@

$(BUILD)/random-stream: $(call objects,tests/random) $(ARCHIVES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

.PHONY: add-streams
add-streams: $(addprefix $(BUILD)/,terrace mkscene random-stream decoder-alone)
	BUILD='$(abspath $(BUILD))' streams/add.sh
