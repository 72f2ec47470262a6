package dev.tenon.raw.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** The classes have the members that the upstream bindings document. */
class ReferenceMembersTest {
    @Test
    void contextOptions() {
        assertThat(members(AbstractTFE_ContextOptions.class))
                .contains("new(Pointer)", "static TFE_ContextOptions newContextOptions()", "void delete()");
        assertThat(Modifier.isAbstract(AbstractTFE_ContextOptions.class.getModifiers()))
                .isTrue();
        assertThat(TFE_ContextOptions.class).hasSuperclass(AbstractTFE_ContextOptions.class);
        assertThat(AbstractTFE_ContextOptions.DeleteDeallocator.class)
                .isProtected()
                .isStatic();
    }

    @Test
    void attrMetadata() {
        assertStruct(TF_AttrMetadata.class, "byte is_list", "long list_size", "int type", "long total_size");
        try (TF_AttrMetadata metadata = new TF_AttrMetadata()) {
            assertThat(metadata.sizeof()).isEqualTo(32);
            assertThat(Stream.of("is_list", "list_size", "type", "total_size").map(metadata::offsetof))
                    .containsExactly(0, 8, 16, 24);
        }
    }

    @Test
    void stringView() {
        assertStruct(TF_StringView.class, "BytePointer data", "long len");
    }

    @Test
    void inputTensorAndItsHash() {
        assertStruct(InputTensor.class, "Node node", "int index");
        assertStruct(InputTensor.Hash.class);
        assertThat(members(InputTensor.Hash.class)).contains("long apply(InputTensor)");
        assertThat(InputTensor.Hash.class).isPublic().isStatic();
    }

    @Test
    void anArrayOfStructsIsAddressedByPosition() {
        try (TF_StringView views = new TF_StringView(3)) {
            views.position(2).len(7);

            assertThat(views.position(0).getPointer(2).len()).isEqualTo(7);
        }
    }

    @Test
    void ownedOptionsAreFreedOnce() {
        TFE_ContextOptions options = AbstractTFE_ContextOptions.newContextOptions();
        assertThat(options.isNull()).isFalse();

        options.delete();
        options.delete();
        options.close();

        assertThat(options.isNull()).isTrue();
    }

    private static void assertStruct(Class<? extends Pointer> struct, String... fields) {
        String self = struct.getSimpleName();
        List<String> members = members(struct);
        assertThat(members)
                .contains("new()", "new(long)", "new(Pointer)", self + " position(long)", self + " getPointer(long)");
        for (String field : fields) {
            String[] typeAndName = field.split(" ");
            assertThat(members).contains(field + "()", self + " " + typeAndName[1] + "(" + typeAndName[0] + ")");
        }
    }

    private static List<String> members(Class<? extends Pointer> type) {
        assertThat(type).hasSuperclass(Pointer.class);
        Stream<String> constructors =
                Stream.of(type.getConstructors()).map(one -> "new" + parameters(one.getParameterTypes()));
        Stream<String> methods = Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .map(method -> (Modifier.isStatic(method.getModifiers()) ? "static " : "")
                        + method.getReturnType().getSimpleName() + " " + method.getName()
                        + parameters(method.getParameterTypes()));
        return Stream.concat(constructors, methods).toList();
    }

    private static String parameters(Class<?>[] types) {
        return Stream.of(types).map(Class::getSimpleName).collect(Collectors.joining(",", "(", ")"));
    }
}
