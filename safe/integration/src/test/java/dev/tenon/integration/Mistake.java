package dev.tenon.integration;

import dev.tenon.Model;
import dev.tenon.ModelFormat;

/** The mistakes that take moments. As a program, it makes them all with one format, and prints those it survived. */
enum Mistake {
    READ_A_RESULT_AFTER_CLOSE(LifetimeMistakes::readAfterClose),
    CLOSE_WHILE_EIGHT_THREADS_CALL(LifetimeMistakes::closeUnderLoad),
    CLOSE_TWICE_THEN_USE(LifetimeMistakes::closeTwice),
    NEVER_CLOSE(LifetimeMistakes::neverClose),
    LOAD_AND_RUN_IN_A_POINTER_SCOPE(LifetimeMistakes::insidePointerScope),
    SHARE_A_COLD_MODEL_BESIDE_THE_OTHER_RUNTIME(LifetimeMistakes::shareCold),
    CALL_WITHOUT_END(LifetimeMistakes::endlessCall),
    WRONG_SHAPE(ArgumentMistakes::wrongShape),
    WRONG_DTYPE(ArgumentMistakes::wrongDtype),
    WRONG_NAMES(ArgumentMistakes::wrongNames),
    ODD_BUFFERS(ArgumentMistakes::oddBuffers),
    ODD_STRINGS(ArgumentMistakes::oddStrings),
    VIEWS_AND_TRAIN_MODE(ArgumentMistakes::viewsAndTrainMode);

    private interface Scenario {
        void play(Probe probe) throws Exception;
    }

    private final Scenario scenario;

    Mistake(Scenario scenario) {
        this.scenario = scenario;
    }

    public static void main(String[] arguments) {
        Probe probe = new Probe(ModelFormat.valueOf(arguments[0]));
        for (Mistake mistake : values()) {
            try {
                mistake.scenario.play(probe);
                try (Model model = probe.load()) {
                    probe.assertWorks(model);
                }
                System.out.println("survived " + mistake);
            } catch (Exception | AssertionError e) {
                System.out.println("failed " + mistake);
                e.printStackTrace(System.out);
            }
        }
    }
}
