package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.Session;
import dev.tenon.Tensor;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusCase.Call;
import dev.tenon.testing.LeakCheck;
import dev.tenon.testing.Soak;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sessions neither leak nor crash, however they are closed. */
@Tag("soak")
class SessionSoakTest {
    private static final List<String> MODELS =
            List.of("containers", "views_export", "growing_cache_export", "writes_its_cache");

    @Test
    void sessionsLeaveTheProcessNoLarger() {
        System.out.print(LeakCheck.jvm(Repeated.class).run().assertSuccess().stdout());
    }

    @Test
    void closingAndResettingWhileOtherThreadsCallIsSafe() {
        ChildJvm.of(Raced.class).run().assertSuccess();
    }

    static final class Repeated {
        public static void main(String[] arguments) {
            Map<String, Tensor> invalid = Map.of("x", Tensor.zeros(DType.FLOAT32, 3, 7));
            for (String name : MODELS) {
                CorpusCase testCase = SessionsTest.readCase(name);
                List<Map<String, Tensor>> inputs =
                        testCase.calls().stream().map(Call::inputs).toList();
                try (Model model = testCase.load()) {
                    LeakCheck.assertFlat("sessions of " + name, Soak.rounds(2000, 100_000), round -> {
                        try (Session session = SessionsTest.openSession(model, testCase)) {
                            inputs.forEach(session::run);
                            if (round % 10 == 0) {
                                assertThatThrownBy(() -> session.run(invalid)).isInstanceOf(RuntimeException.class);
                            }
                            session.reset();
                            session.run(inputs.getFirst());
                        }
                    });
                }
            }
        }
    }

    static final class Raced {
        private static final int THREAD_COUNT = 4;

        public static void main(String[] arguments) throws Exception {
            try (ExecutorService executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
                for (int round = 0; round < Soak.rounds(40, 1000); round++) {
                    closeDuringCalls(SessionsTest.readCase(MODELS.get(round % MODELS.size())), executor);
                }
            }
        }

        private static void closeDuringCalls(CorpusCase testCase, ExecutorService executor) throws Exception {
            Model model = testCase.load();
            Session shared = SessionsTest.openSession(model, testCase);
            Map<String, Tensor> inputs = testCase.firstCall().inputs();
            CountDownLatch started = new CountDownLatch(THREAD_COUNT);
            List<Future<?>> callers = new ArrayList<>();
            for (int i = 0; i < THREAD_COUNT; i++) {
                callers.add(executor.submit(() -> assertThatIllegalStateException()
                        .isThrownBy(() -> {
                            try {
                                while (true) {
                                    try (Session own = SessionsTest.openSession(model, testCase)) {
                                        testCase.firstCall().assertMatches(own.run(inputs));
                                    }
                                    shared.run(inputs);
                                    shared.reset();
                                    started.countDown();
                                }
                            } finally {
                                started.countDown();
                            }
                        })));
            }
            started.await();
            model.close();
            for (Future<?> caller : callers) {
                caller.get();
            }
        }
    }
}
