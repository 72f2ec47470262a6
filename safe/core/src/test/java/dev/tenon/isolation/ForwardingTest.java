package dev.tenon.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Backend;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A default method that is added to the provider interface would silently not reach the worker. */
class ForwardingTest {
    @Test
    void onlyTuningIsNotForwardedBecauseTheWorkerTunesAtItsLoad() {
        assertThat(Stream.of(IsolatedModel.class, IsolatedSession.class, IsolatedFunction.class)
                        .flatMap(type -> Stream.of(type.getMethods()))
                        .filter(method -> method.getDeclaringClass().getEnclosingClass() == Backend.class)
                        .map(Method::getName))
                .containsExactly("openTuning");
    }
}
