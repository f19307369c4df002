# The demo in a real window. Xvfb's -r turns key repeat off, so a slow machine cannot double a key.
.PHONY: window-test
window-test: $(DEMO)
	xvfb-run -a -s '-screen 0 1400x900x24 -r' bash tests/window/play.sh $(DEMO) $(BUILD)/window-test
