# Every C block of the README and the manual is a translation unit. One with a main is also run.
SAMPLE_PAGES := $(wildcard README.md docs/*.md)
SAMPLE_FLAGS := $(REDIRECT_FLAG) \
                -Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
                -Werror=int-conversion -Wno-unused-function -Wno-unused-parameter

.PHONY: samples
test: samples
samples: $(SAMPLE_PAGES:%.md=$(BUILD)/samples/%/passed)
	@echo "$(BUILD)/samples: the manual's C compiles and runs"

$(BUILD)/samples/%/passed: %.md docs/samples.awk $(CHECKED_LIB)
	@rm -rf $(@D) && mkdir -p $(@D)
	@set -e; for sample in $$(awk -v directory=$(@D) -f docs/samples.awk $<); do \
	    $(COMPILE) $(SAMPLE_FLAGS) -c $$sample.c -o $$sample.o; \
	    grep -q '^int main(' $$sample.c || continue; \
	    $(LINK) $$sample.o $(CHECKED_LIB) $(LIBS) -o $$sample; \
	    $$sample > $$sample.txt || { cat $$sample.txt; echo "$$sample failed"; exit 1; }; \
	done
	@touch $@
