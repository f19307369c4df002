.PHONY: packaging
packaging: $(STATIC_LIB) $(SHARED_LIB) dist
	sh tests/packaging/interface.sh $(STATIC_LIB) $(SHARED_LIB)
	+MAKE='$(MAKE)' sh tests/packaging/consumers.sh $(BUILD)/chipmunk_ext-$(VERSION).tar.gz
