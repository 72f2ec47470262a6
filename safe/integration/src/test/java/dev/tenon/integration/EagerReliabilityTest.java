package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.tensorflow.EagerScope;
import dev.tenon.tensorflow.EagerTensor;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.LeakCheck;
import dev.tenon.testing.Soak;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Eager contexts and kernels neither crash nor leak. */
@Tag("soak")
class EagerReliabilityTest {
    @Test
    void survivesEveryMistakeWhileTheJvmAndGlibcCheck() {
        ChildJvm.Exit exit = ChildJvm.of(EagerMistakes.class)
                .flags("-Xcheck:jni")
                .environment("LC_ALL", "C")
                .environment("LD_PRELOAD", "libc_malloc_debug.so.0")
                .environment("MALLOC_CHECK_", "3")
                .environment("MALLOC_PERTURB_", "165")
                .run()
                .assertSuccess();

        assertThat(exit.stdout()).isEqualToIgnoringNewLines("survived");
        assertThat(exit.stderr().lines()).allMatch(line -> line.startsWith("Picked up "));
    }

    @Test
    void staysFlatInMemory() {
        System.out.print(LeakCheck.jvm(Leaks.class).run().assertSuccess().stdout());
    }

    @Test
    void exitsNormallyFromUnderOpsAndKernelsAfterTheUsersHookHasRunSome() {
        for (int round = 0; round < Soak.rounds(2, 50); round++) {
            boolean signal = round % 2 == 1;
            try (ChildJvm.Running child =
                    ChildJvm.of(Exits.class).arguments(signal).start()) {
                if (signal) {
                    child.awaitOutput("ready");
                    child.process().destroy();
                }
                ChildJvm.Exit exit = child.await();

                assertThat(exit.exitCode()).as("%s", exit).isEqualTo(signal ? 143 : 7);
                assertThat(exit.stdout().lines()).containsExactly("ready", "hook done");
            }
        }
    }

    static final class Leaks {
        private static final Tensor TEXT = Tensor.of(new String[] {"short", "long ".repeat(200)});
        private static final Tensor EMPTY = Tensor.of(new String[0]);

        public static void main(String[] arguments) {
            EagerMistakes.registerKernel();
            int rounds = Soak.rounds(20_000, 1_000_000);
            try (EagerContext context = EagerMistakes.open(false);
                    EagerContext async = EagerMistakes.open(true)) {
                LeakCheck.assertFlat("eager ops", rounds, i -> ops(context, i, 1));
                LeakCheck.assertFlat("async eager ops, by the hundred", rounds / 100, i -> ops(async, i, 100));
                LeakCheck.assertFlat(
                        "kernel calls",
                        rounds,
                        i -> failEveryTenth(i, () -> context.run(EagerMistakes.KERNEL, i % 10 == 0 ? EMPTY : TEXT)));
                LeakCheck.assertFlat("variables of varying lengths", rounds / 10, i -> {
                    try (EagerScope scope = context.scope()) {
                        scope.variable(Tensor.zeros(DType.FLOAT32, 1 + i % 5000));
                    }
                });
                LeakCheck.assertFlat(
                        "a new thread for each scope",
                        rounds / 100,
                        i -> Threads.together(1, number -> ops(async, i, 1)));
            }
            LeakCheck.assertFlat("contexts", Soak.rounds(30, 3000), i -> {
                try (EagerContext context = EagerMistakes.open(i % 2 == 0);
                        EagerScope scope = context.scope()) {
                    EagerMistakes.assertWorks(scope, i);
                }
            });
        }

        private static void ops(EagerContext context, int round, int count) {
            failEveryTenth(round, () -> {
                try (EagerScope scope = context.scope()) {
                    EagerTensor text = scope.constant(TEXT);
                    for (int i = 1; i < count; i++) {
                        text = scope.run("Identity", text);
                    }
                    scope.run(round % 10 == 0 ? "StringToNumber" : "StringStrip", text)
                            .toTensor();
                }
            });
        }

        private static void failEveryTenth(int round, Runnable call) {
            Throwable failure = catchThrowable(call::run);
            if (round % 10 == 0 ? !(failure instanceof TenonException) : failure != null) {
                throw new AssertionError("Round " + round, failure);
            }
        }
    }

    static final class Exits {
        public static void main(String[] arguments) throws InterruptedException {
            EagerMistakes.registerKernel();
            CountDownLatch busy = new CountDownLatch(30);
            for (boolean async : new boolean[] {false, true, true}) {
                new Thread(() -> {
                            while (true) {
                                work(async);
                                busy.countDown();
                            }
                        })
                        .start();
            }
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                work(true);
                System.out.println("hook done");
            }));
            busy.await();
            System.out.println("ready");
            if (!Boolean.parseBoolean(arguments[0])) {
                System.exit(7);
            }
        }

        private static void work(boolean async) {
            try (EagerContext context = EagerMistakes.open(async);
                    EagerScope scope = context.scope()) {
                EagerTensor square = scope.constant(Tensor.zeros(DType.FLOAT32, 200, 200));
                scope.run("MatMul", square, square);
                EagerMistakes.assertWorks(scope, 1);
            }
        }
    }
}
