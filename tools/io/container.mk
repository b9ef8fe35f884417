# FFmpeg's libraries are optional, and `make FFMPEG=` leaves them out. They are loaded when a file
# needs them, so the programs are not linked with them and only need their headers.
FFMPEG_PACKAGES = libavformat libavcodec libavutil libswscale
# The fuzzers are for our own code.
ifdef FUZZING
FFMPEG =
endif
FFMPEG ?= $(shell $(PKG_CONFIG) --silence-errors --exists 'libavformat >= 59.27' $(FFMPEG_PACKAGES) && \
	$(PKG_CONFIG) --modversion $(FFMPEG_PACKAGES))
FFMPEG_FLAGS = -DWITH_FFMPEG $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(FFMPEG_PACKAGES)))
FFMPEG_SOURCES = $(wildcard tools/io/container/*.c)

$(FFMPEG_SOURCES:%.c=$(BUILD)/obj/%.o) $(FFMPEG_SOURCES:%=tidy/%): INCLUDES += $(if $(FFMPEG),$(FFMPEG_FLAGS))

# The objects are compiled again when the libraries are installed, changed or removed.
.PHONY: find-ffmpeg
$(FFMPEG_SOURCES:%.c=$(BUILD)/obj/%.o): $(BUILD)/obj/ffmpeg.versions
$(BUILD)/obj/ffmpeg.versions: find-ffmpeg | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo '$(FFMPEG)' | cmp -s - $@ || echo '$(FFMPEG)' >$@
