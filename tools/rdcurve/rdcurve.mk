# libavcodec, for HEVC and AV1, and cairo, for PDF and the pictures' labels, are optional, and only
# rdcurve is linked with them. `make AVCODEC= CAIRO=` leaves them out.
found_packages = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo $(1))
AVCODEC ?= $(call found_packages,libavcodec libavutil)
CAIRO ?= $(call found_packages,cairo cairo-pdf)
RDCURVE_OPTIONAL = tools/rdcurve/video.c tools/rdcurve/canvas_cairo.c

$(RDCURVE_OPTIONAL:%.c=$(BUILD)/obj/%.o) $(RDCURVE_OPTIONAL:%=tidy/%): PACKAGES += $(AVCODEC) $(CAIRO)
$(RDCURVE_OPTIONAL:%.c=$(BUILD)/obj/%.o) $(RDCURVE_OPTIONAL:%=tidy/%): INCLUDES += \
	$(if $(AVCODEC),-DHAVE_AVCODEC) $(if $(CAIRO),-DHAVE_CAIRO)
$(BUILD)/rdcurve: private TOOL_PACKAGES += $(AVCODEC) $(CAIRO)

# The objects are compiled again when a library is installed or removed.
.PHONY: find-rdcurve-packages
$(RDCURVE_OPTIONAL:%.c=$(BUILD)/obj/%.o): $(BUILD)/obj/rdcurve.packages
$(BUILD)/obj/rdcurve.packages: find-rdcurve-packages | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo '$(AVCODEC) $(CAIRO)' | cmp -s - $@ || echo '$(AVCODEC) $(CAIRO)' >$@
