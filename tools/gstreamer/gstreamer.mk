# The GStreamer plugin and its tests, where GStreamer's headers are found or about to be installed.
GST_PACKAGES = gstreamer-base-1.0 gstreamer-video-1.0
GST_SETUP = $(if $(filter demo,$(MAKECMDGOALS)),,$(filter setup,$(MAKECMDGOALS)))
GSTREAMER := $(GST_SETUP)$(shell $(PKG_CONFIG) --atleast-version=1.20 gstreamer-video-1.0 2>/dev/null && echo yes)
GST_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/gstreamer/test_*.c))

ifneq ($(GSTREAMER),)
all install: $(BUILD)/libgstterrace.so
unit-tests: $(GST_TESTS)
TESTS += $(GST_TESTS)

$(BUILD)/obj/tools/gstreamer/%.o tidy/tools/gstreamer/%.c: PACKAGES = $(GST_PACKAGES)
$(BUILD)/obj/tests/gstreamer/%.o tidy/tests/gstreamer/%.c: PACKAGES = $(GST_PACKAGES)
$(BUILD)/obj/tests/gstreamer/support.o tidy/tests/gstreamer/support.c: INCLUDES += \
	-DGST_PLUGINS='"$(shell $(PKG_CONFIG) --variable=pluginsdir gstreamer-1.0)"'

# The plugin has its own hidden copy of the library, so it loads from any folder.
$(BUILD)/libgstterrace.so: $(call objects,tools/gstreamer) $(BUILD)/libterrace.a
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,--exclude-libs,libterrace.a $^ \
		$(shell $(PKG_CONFIG) --libs $(GST_PACKAGES)) $(LIBRARY_LIBS) -o $@

$(GST_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/gstreamer/support.o \
		$(BUILD)/libterrace.a | $(BUILD)/libgstterrace.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@ \
		$(shell $(PKG_CONFIG) --libs cmocka gstreamer-check-1.0 $(GST_PACKAGES))
else
$(patsubst %,tidy/%,$(call sources,tools/gstreamer tests/gstreamer)):
	@echo "$(@:tidy/%=%) is not checked, since GStreamer's headers are missing"
endif
