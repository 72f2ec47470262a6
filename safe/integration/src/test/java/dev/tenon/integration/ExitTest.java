package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Soak;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The JVM can exit, or be told to, while threads load and run models. */
@Tag("soak")
class ExitTest {
    private static final int SIGTERM_EXIT_CODE = 143;

    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void exitsNormallyAndLeavesNoFiles(ModelFormat format) {
        Random random = new Random(format.ordinal());
        for (int round = 0; round < Soak.rounds(2, 50); round++) {
            boolean signal = round % 2 == 1;
            // Every fifth exit comes while the native libraries are still loading.
            boolean early = round % 5 == 4;
            int delay = random.nextInt(early ? 600 : 100);
            try (ChildJvm.Running child = ChildJvm.of(ExitTest.class)
                    .arguments(format, early, delay, signal)
                    .start()) {
                if (signal) {
                    child.awaitOutput("ready");
                    child.process().destroy();
                }
                ChildJvm.Exit exit = child.await();
                assertThat(exit.exitCode()).as("%s", exit).isEqualTo(signal ? SIGTERM_EXIT_CODE : 0);
                assertThat(exit.stdout()).isEqualToIgnoringNewLines("ready");
                assertThat(exit.temporaryFiles()).as("%s", exit).isEmpty();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Probe probe = new Probe(ModelFormat.valueOf(arguments[0]));
        byte[] bytes = Zips.bytesOf(probe.source.model());
        LoadOptions options = probe.source.firstCall().loadOptions(LoadOptions.defaults());
        CountDownLatch busy = new CountDownLatch(Boolean.parseBoolean(arguments[1]) ? 0 : 3);
        for (int callsPerLoad : new int[] {1, 100, Integer.MAX_VALUE}) {
            new Thread(() -> {
                        while (true) {
                            try (Model model = Model.load(bytes, options)) {
                                busy.countDown();
                                for (int call = 0; call < callsPerLoad; call++) {
                                    probe.assertRunsRow(model, call);
                                }
                            }
                        }
                    })
                    .start();
        }
        busy.await();
        Thread.sleep(Long.parseLong(arguments[2]));
        System.out.println("ready");
        if (!Boolean.parseBoolean(arguments[3])) {
            System.exit(0);
        }
    }
}
