# `make install`, `make uninstall` and `make dist`, as docs/install.md describes them.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
# GStreamer searches its own folder and the user's, but nothing under /usr/local.
GST_SYSTEM_DIR = $(if $(filter /usr /usr/ /usr/local /usr/local/,$(PREFIX)),$(shell \
	$(PKG_CONFIG) --variable=pluginsdir gstreamer-1.0 2>/dev/null))
GST_USER_DIR = $(if $(subst $(HOME)/.local,,$(PREFIX:/=)),,$(if $(PREFIX:/=),$(DATADIR)/gstreamer-1.0/plugins))
GSTPLUGINDIR ?= $(or $(GST_SYSTEM_DIR),$(GST_USER_DIR),$(LIBDIR)/gstreamer-1.0)
LDCONFIG ?= ldconfig
# The man pages come from running the commands, which a cross-build cannot do with its own.
NATIVE_BUILD ?= $(BUILD)

DIST = terrace-$(VERSION)
DIST_FILES = .ci .clang-format .clang-tidy .gitignore CHANGELOG.md LICENSE Makefile README.md \
	common decoder docs encoder streams tests tools

# Through the environment, a folder's name needs no quoting.
$(foreach name,PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR GSTPLUGINDIR DESTDIR LDCONFIG, \
	$(eval install uninstall: export $(name) := $$($(name))))
INSTALLER = BUILD='$(BUILD)' NATIVE_BUILD='$(NATIVE_BUILD)' VERSION=$(VERSION) SONAME=$(SONAME) \
	GSTREAMER=$(GSTREAMER) REQUIRES='$(LIBRARY_PACKAGES)' tools/install/install.sh

.PHONY: install uninstall dist
install: $(addprefix $(BUILD)/,terrace rdcurve libterrace.a libterrace.so)
	$(INSTALLER) install

uninstall:
	$(INSTALLER) uninstall

dist:
	@mkdir -p $(BUILD)
	tar --create --use-compress-program='gzip -9n' --file=$(BUILD)/$(DIST).tar.gz \
		--transform='s,^,$(DIST)/,S' --sort=name --owner=0 --group=0 --numeric-owner \
		--mode=u+w,go=rX $(if $(SOURCE_DATE_EPOCH),--mtime=@$(SOURCE_DATE_EPOCH)) \
		--exclude=build --exclude=__pycache__ --exclude='.*_cache' --exclude='*.egg-info' \
		--exclude='*.so' --exclude-backups $(DIST_FILES)
