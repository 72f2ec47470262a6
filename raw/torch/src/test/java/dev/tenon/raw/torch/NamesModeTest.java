package dev.tenon.raw.torch;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NamesModeTest {
    @AfterEach
    void restore() {
        NamesMode.set_enabled(true);
    }

    @Test
    void hasExactlyTheMembersOfThePresetsClass() throws NoSuchMethodException {
        Stream<String> members = Stream.<Executable>concat(
                        Arrays.stream(NamesMode.class.getConstructors()),
                        Arrays.stream(NamesMode.class.getDeclaredMethods()))
                .filter(member -> Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
                .map(member -> member.toString().replaceAll("\\b([a-z]+\\.)+|native ", ""));

        assertThat(members)
                .containsExactlyInAnyOrder(
                        "public NamesMode()",
                        "public NamesMode(long)",
                        "public NamesMode(Pointer)",
                        "public NamesMode NamesMode.getPointer(long)",
                        "public NamesMode NamesMode.position(long)",
                        "public static boolean NamesMode.is_enabled()",
                        "public static void NamesMode.set_enabled(boolean)");
        assertThat(NamesMode.class.getSuperclass()).isEqualTo(Pointer.class);
        assertThat(NamesMode.class.getAnnotation(Namespace.class).value()).isEqualTo("at");
        Method getter = NamesMode.class.getMethod("is_enabled");
        assertThat(getter.getAnnotation(Cast.class).value()).containsExactly("bool");
    }

    @Test
    void isOnUntilItsOwnThreadTurnsItOff() {
        assertThat(NamesMode.is_enabled()).isTrue();

        NamesMode.set_enabled(false);

        assertThat(NamesMode.is_enabled()).isFalse();
        assertThat(CompletableFuture.supplyAsync(NamesMode::is_enabled).join()).isTrue();
    }

    @Test
    void aCallRestoresTheModeThatItFound() {
        NamesMode.set_enabled(false);
        Stacks.call(0, 0, 1, new long[] {0}, 1, new Object[0]);
        assertThat(NamesMode.is_enabled()).isFalse();

        NamesMode.set_enabled(true);
        Stacks.call(0, Stacks.NAMES_OFF, 1, new long[] {0}, 1, new Object[0]);
        assertThat(NamesMode.is_enabled()).isTrue();
    }

    @Test
    void allocatesAndStepsThroughArrays() {
        try (NamesMode one = new NamesMode();
                NamesMode three = new NamesMode(3)) {
            assertThat(one.isNull()).isFalse();
            assertThat(new NamesMode(one).address()).isEqualTo(one.address());
            assertThat(three.capacity()).isEqualTo(3);
            assertThat(three.getPointer(2).address()).isEqualTo(three.address() + 2L * three.sizeof());
            assertThat(three.position(1).position()).isEqualTo(1);
        }
    }
}
