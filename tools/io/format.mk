# OpenEXR is optional, and `make OPENEXR=` leaves it out. Its library is loaded when a file needs it,
# so the programs are not linked with it and only need its name.
OPENEXR ?= $(wildcard $(shell $(PKG_CONFIG) --silence-errors --variable=libdir OpenEXR)/libOpenEXRCore.so)
OBJDUMP ?= $(shell $(CC) -print-prog-name=objdump)
OPENEXR_FLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I OpenEXR)) \
	-DOPENEXR_SONAME='"$(shell $(OBJDUMP) -p $(OPENEXR) | sed -n 's/^ *SONAME *//p')"'
OPENEXR_SOURCES = $(wildcard tools/io/formats/exr*.c)

$(OPENEXR_SOURCES:%.c=$(BUILD)/obj/%.o) $(OPENEXR_SOURCES:%=tidy/%): INCLUDES += $(if $(OPENEXR),$(OPENEXR_FLAGS))
TOOL_LIBS += -ldl

# The objects are compiled again when the library is installed, changed or removed.
.PHONY: find-openexr
$(OPENEXR_SOURCES:%.c=$(BUILD)/obj/%.o): $(BUILD)/obj/openexr.path
$(BUILD)/obj/openexr.path: find-openexr | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo '$(realpath $(OPENEXR))' | cmp -s - $@ || echo '$(realpath $(OPENEXR))' >$@
