// The demo's command line.
#include "../../demo/play/options.h"
#include "../support/scene_rig.h"

TEST(everyFlagIsRead) {
    const char *const arguments[] = {"--scene", "rewind", "--frames", "120",        "--rewind",
                                     "0",       "--list", "--help",   "--headless", "--screenshot",
                                     "a.bmp"};
    Options options;
    EXPECT(parseOptions(&options, 11, arguments, stderr), "good flags were refused");
    ck_assert_ptr_eq(options.scene, &rewindScene);
    ck_assert_int_eq(options.frames, 120);
    ck_assert_int_eq(options.rewind, 0);
    ck_assert_str_eq(options.screenshot, "a.bmp");
    ck_assert(options.headless && options.list && options.help);

    EXPECT(parseOptions(&options, 0, arguments, stderr), "no flags were refused");
    ck_assert_ptr_eq(options.scene, &factoryScene);
    ck_assert(options.frames == UNSET && options.rewind == UNSET && !options.screenshot);
    ck_assert(!options.headless && !options.list && !options.help);
}

static const struct {
    const char *arguments[2], *fault, *remedy;
} mistakes[] = {
    {{"--scene", "factroy"}, "no scene 'factroy'", "stress"},
    {{"--scene"}, "no scene", "belts"},
    {{"--fast"}, "no flag '--fast'", "--screenshot FILE.bmp"},
    {{"belts"}, "no flag 'belts'", "--scene NAME"},
    {{"--frames"}, "--frames", "whole number"},
    {{"--frames", "-1"}, "'-1'", "0 or more"},
    {{"--frames", "1.5"}, "'1.5'", "whole number"},
    {{"--rewind", "99999999999999999999"}, "--rewind", "whole number"},
    {{"--screenshot"}, "--screenshot", "file name"},
    {{"--screenshot", "--headless"}, "--screenshot", "file name"},
};

LOOP_TEST(aMistakeIsNamedWithItsRemedy, sizeof mistakes / sizeof *mistakes) {
    FILE *errors = tmpfile();
    EXPECT(errors, "no temporary file");
    Options options;
    const char *const *arguments = mistakes[run].arguments;
    EXPECT(!parseOptions(&options, arguments[1] ? 2 : 1, arguments, errors), "it was accepted");
    char message[1024] = "";
    rewind(errors);
    ck_assert_uint_gt(fread(message, 1, sizeof message - 1, errors), 0);
    (void)fclose(errors);
    EXPECT_WORDS(message, mistakes[run].fault);
    EXPECT_WORDS(message, mistakes[run].remedy);
}
