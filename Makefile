# Builds libterrace and the commands into $(BUILD). Each folder's sources are found by wildcard.
BUILD ?= build
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
NM ?= $(shell $(CC) -print-prog-name=nm)

VERSION := $(shell sed -n 's/^.define TERRACE_VERSION_[A-Z]* //p' common/terrace.h | paste -sd.)
SONAME = libterrace.so.$(firstword $(subst ., ,$(VERSION)))

LIBRARY_PACKAGES = libopenjp2 zlib
TOOL_PACKAGES = libpng libjpeg libdeflate libtiff-4 yaml-0.1
PACKAGES = $(LIBRARY_PACKAGES) $(TOOL_PACKAGES)
# pkg-config is asked only inside recipes, so that `make setup demo` sees what setup installed.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
INCLUDES = -I. -D_GNU_SOURCE \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
COMPILE = $(CC) -std=c11 -fPIC -fvisibility=hidden -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-pthread $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARY_PACKAGES)) -lm -pthread
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) $(LIBRARY_LIBS)

# SIMD, as common/dsp/cpu.h describes it: a *kernels.c is compiled again for each of the target's
# levels, and an architecture's own folder only for that target. Until `make setup` has installed a
# compiler, the target is this machine.
TARGET := $(or $(shell $(CC) -dumpmachine 2>/dev/null),$(MAKE_HOST))
X86 := $(if $(filter -DTRC_PORTABLE,$(CPPFLAGS)),,$(filter x86_64-%,$(TARGET)))
SIMD_LEVELS = $(if $(X86),avx2 avx512)
SIMD_FLAGS_avx2 = -DTRC_LEVEL=avx2 -DTRC_AVX2 -mavx2 -mbmi -mbmi2 -mpopcnt
SIMD_FLAGS_avx512 = -DTRC_LEVEL=avx512 -DTRC_AVX2 -DTRC_AVX512 -mbmi -mbmi2 -mpopcnt \
	$(addprefix -mavx512,f cd bw dq vl vnni)
simd_flags = $(SIMD_FLAGS_$(lastword $(subst _, ,$(notdir $(1)))))

sources = $(sort $(shell find $(1) -name '*.c' $(if $(X86),,-not -path '*/x86/*')))
with_levels = $(1) $(foreach level,$(SIMD_LEVELS),$(patsubst %.o,%.$(level).o,$(filter %kernels.o,$(1))))
objects = $(call with_levels,$(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1))))

# A folder of tools/ with a main.c is the program of that name; the rest are shared by all.
PROGRAM_FOLDERS = $(patsubst %/main.c,%,$(wildcard tools/*/main.c))
PROGRAMS = $(PROGRAM_FOLDERS:tools/%=$(BUILD)/%)
TRAINERS = $(filter $(BUILD)/train%,$(PROGRAMS))
SHARED_FOLDERS = $(filter-out $(PROGRAM_FOLDERS) tools/gstreamer,$(patsubst %/,%,$(wildcard tools/*/)))
LIBRARY_OBJECTS := $(call objects,common encoder decoder)
ARCHIVES = $(BUILD)/libtools.a $(BUILD)/libinternal.a
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
# The package's tests load the library into other programs, which a sanitizer does not allow.
PACKAGE_TESTS = $(if $(findstring -fsanitize,$(CFLAGS)),,tests/package/*.sh tests/compatibility/*.sh)
TESTS = $(filter-out %/lib.sh $(SKIP),$(wildcard tests/cli/*.sh tests/manual/*.sh $(PACKAGE_TESTS))) $(UNIT_TESTS)

C_FILES = $(sort $(shell find $(wildcard common encoder decoder tools tests docs) -name '*.[ch]'))
SCRIPTS = .ci/run tests/run $(shell find .ci tools tests streams -name '*.sh')

.PHONY: all trainers unit-tests setup test demo lint tidy format clean
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
all: $(filter-out $(TRAINERS),$(PROGRAMS)) $(BUILD)/libterrace.a $(BUILD)/libterrace.so
trainers: $(TRAINERS)
unit-tests: $(UNIT_TESTS)

# A setup that only leads to a build leaves out the tests' packages, and one for the demo the optional
# libraries too.
SETUP_GOALS = $(filter-out setup demo,$(MAKECMDGOALS))
setup:
	tools/setup.sh $(if $(filter-out all install,$(SETUP_GOALS))$(filter 1,$(words $(MAKECMDGOALS))),--tests,$(if $(SETUP_GOALS),--optional))

test: all unit-tests
	BUILD='$(abspath $(BUILD))' tests/run $(TESTS)

demo: all
	tools/demo.sh $(BUILD)

$(BUILD)/obj/%.o: %.c | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(COMPILE) $(call simd_flags,$*) -MMD -MP -c $< -o $@

define level_rule
$$(BUILD)/obj/%.$(1).o: %.c | $$(filter setup,$$(MAKECMDGOALS))
	@mkdir -p $$(@D)
	$$(COMPILE) $$(SIMD_FLAGS_$(1)) -MMD -MP -c $$< -o $$@
endef
$(foreach level,$(SIMD_LEVELS),$(eval $(call level_rule,$(level))))

# Symbols cannot be made local in objects that are still to be optimised.
$(LIBRARY_OBJECTS): override CFLAGS += -fno-lto
$(LIBRARY_OBJECTS): PACKAGES = $(LIBRARY_PACKAGES)

# The programs and tests here also call the library's inner functions.
$(BUILD)/libinternal.a: $(LIBRARY_OBJECTS)
$(BUILD)/libterrace.a: $(addprefix $(BUILD)/obj/terrace_,decoder.o encoder.o renderer.o)
$(BUILD)/libtools.a: $(call objects,$(SHARED_FOLDERS))
$(ARCHIVES) $(BUILD)/libterrace.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $^

# The public archive has a member each for decoding, rendering and encoding, so that a program links
# only what it uses. Each has its own copy of common/, and no global symbol but its part of the
# interface.
MERGE = $(CC) -r -nostdlib -Wl,--force-group-allocation
RENDERER_OBJECTS := $(call objects,common/render)
DECODER_OBJECTS := $(filter-out $(RENDERER_OBJECTS),$(call objects,common decoder))
$(BUILD)/obj/terrace_decoder.o: $(DECODER_OBJECTS)
$(BUILD)/obj/terrace_renderer.o: $(RENDERER_OBJECTS) $(BUILD)/libinternal.a
$(BUILD)/obj/terrace_encoder.o: $(call objects,encoder) $(BUILD)/libinternal.a
$(addprefix $(BUILD)/obj/terrace_,decoder.o encoder.o renderer.o):
	$(MERGE) $^ -o $@
	$(OBJCOPY) $$($(NM) -gP --defined-only $(filter %.o,$^) | sed -n 's/^\(terrace_[a-z_]*\) .*/--keep-global-symbol=\1/p') $@

$(BUILD)/libterrace.so: $(LIBRARY_OBJECTS)
	$(CC) -shared -Wl,-soname,$(SONAME) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@
	ln -sf libterrace.so $(@D)/$(SONAME)

$(PROGRAMS): $(BUILD)/%: $$(call objects,tools/%) $(ARCHIVES)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed $^ $(TOOL_LIBS) -o $@

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/test_%.o $(call objects,tests/support) $(ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs cmocka) $(TOOL_LIBS) -o $@

lint: tidy
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS)

# One file is checked by `make tidy/tools/scene/cast.c`. The analyzer gets a third of its usual steps
# for each function, which keeps CI short; `make lint ANALYZER=` gives it all.
ANALYZER = -Xclang -analyzer-config -Xclang max-nodes=75000
tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))
tidy/%.c: %.c
	@clang-tidy --quiet $< -- -std=c11 -fno-caret-diagnostics $(ANALYZER) $(call simd_flags,$*) $(WARNINGS) $(INCLUDES)

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

include $(wildcard tests/*.mk tools/*/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
