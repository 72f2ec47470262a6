package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Corpus;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.TypeReference;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeAnnotationNode;

/** Reads the bytecode of the exported packages, since the nullability annotations are gone at run time. */
class PublicApiTest {
    private static final Set<String> NULLABILITY = Set.of(
            "Lorg/jetbrains/annotations/NotNull;",
            "Lorg/jetbrains/annotations/Nullable;",
            "Lorg/jetbrains/annotations/UnknownNullability;");
    private static final Pattern NOT_FOR_THE_SAFE_API =
            Pattern.compile("org/bytedeco/|com/google/|org/tensorflow/|dev/tenon/(raw|spi|(\\w+/)?internal)/");

    private static final Map<String, ClassNode> CLASSES = new HashMap<>();
    private static final List<ClassNode> API = new ArrayList<>();

    @BeforeAll
    static void readModules() throws IOException {
        List<String> exported = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            Path path = Path.of(entry);
            if (path.startsWith(Corpus.projectRoot()) && Files.exists(path) && !path.endsWith("test-classes")) {
                Map<String, byte[]> files =
                        Files.isDirectory(path) ? Zips.filesOf(path, "") : Zips.unpack(Files.readAllBytes(path));
                files.keySet().removeIf(name -> !name.endsWith(".class"));
                files.values().forEach(bytes -> read(bytes, exported));
            }
        }
        CLASSES.values().stream()
                .filter(type -> exported.contains(type.name.replaceFirst("/[^/]*$", "")) && isVisible(type))
                .forEach(API::add);
        assertThat(exported)
                .contains("dev/tenon", "dev/tenon/io", "dev/tenon/tensorflow", "dev/tenon/torch")
                .contains("dev/tenon/raw/tensorflow", "dev/tenon/raw/torch");
    }

    @Test
    void noNativeOrInternalTypeAppearsInTheSafeApi() {
        assertThat(API.stream()
                        .filter(type -> !type.name.startsWith("dev/tenon/raw/") && !type.name.contains("/interop/"))
                        .flatMap(type -> signatures(type)
                                .filter(NOT_FOR_THE_SAFE_API.asPredicate())
                                .map(signature -> type.name + ": " + signature)))
                .isEmpty();
    }

    @Test
    void everyReferenceSaysWhetherItMayBeNull() {
        List<String> silent = new ArrayList<>();
        for (ClassNode type :
                API.stream().filter(type -> !isNotNullByDefault(type)).toList()) {
            fields(type)
                    .filter(field -> isReference(Type.getType(field.desc)) && (field.access & Opcodes.ACC_ENUM) == 0)
                    .filter(field ->
                            !says(field.invisibleTypeAnnotations, TypeReference.newTypeReference(TypeReference.FIELD)))
                    .forEach(field -> silent.add(type.name + "." + field.name));
            methods(type).filter(method -> !isGenerated(type, method)).forEach(method -> check(type, method, silent));
        }
        assertThat(silent).isEmpty();
    }

    private static boolean isNotNullByDefault(ClassNode type) {
        ClassNode owner = CLASSES.get(type.name.replaceFirst("[^/]*$", "package-info"));
        return owner != null
                && orEmpty(owner.invisibleAnnotations)
                        .anyMatch(annotation -> annotation.desc.endsWith("/NotNullByDefault;"));
    }

    private static void check(ClassNode type, MethodNode method, List<String> silent) {
        String name = type.name + "." + method.name + method.desc;
        if (isReference(Type.getReturnType(method.desc))
                && !says(
                        method.invisibleTypeAnnotations, TypeReference.newTypeReference(TypeReference.METHOD_RETURN))) {
            silent.add("result of " + name);
        }
        Type[] parameters = Type.getArgumentTypes(method.desc);
        for (int i = 0; i < parameters.length; i++) {
            // The parameters of a record's compact constructor get only the declaration's annotation.
            boolean declared = parameters[i].getSort() == Type.OBJECT
                    && method.invisibleParameterAnnotations != null
                    && orEmpty(method.invisibleParameterAnnotations[i]).anyMatch(PublicApiTest::isNullability);
            if (isReference(parameters[i])
                    && !declared
                    && !says(method.invisibleTypeAnnotations, TypeReference.newFormalParameterReference(i))) {
                silent.add("parameter " + i + " of " + name);
            }
        }
    }

    private static boolean says(List<TypeAnnotationNode> annotations, TypeReference place) {
        return orEmpty(annotations)
                .anyMatch(one -> one.typeRef == place.getValue() && one.typePath == null && isNullability(one));
    }

    /** An enum's and a record's implicit methods, which no one can annotate. */
    private static boolean isGenerated(ClassNode type, MethodNode method) {
        boolean ofEnum = (type.access & Opcodes.ACC_ENUM) != 0
                && Set.of("values", "valueOf").contains(method.name);
        return ofEnum
                || Stream.of(method.instructions.toArray())
                        .anyMatch(instruction -> instruction instanceof InvokeDynamicInsnNode call
                                && call.bsm.getOwner().equals("java/lang/runtime/ObjectMethods"));
    }

    private static Stream<String> signatures(ClassNode type) {
        return Stream.of(
                        Stream.of(type.superName, type.signature),
                        type.interfaces.stream(),
                        fields(type).flatMap(field -> Stream.of(field.desc, field.signature)),
                        methods(type).flatMap(method -> Stream.of(method.desc, method.signature)),
                        methods(type).flatMap(method -> method.exceptions.stream()))
                .flatMap(signatures -> signatures)
                .filter(Objects::nonNull);
    }

    private static void read(byte[] bytes, List<String> exported) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, 0);
        CLASSES.put(type.name, type);
        if (type.module != null) {
            orEmpty(type.module.exports)
                    .filter(export -> export.modules.isEmpty())
                    .forEach(export -> exported.add(export.packaze));
        }
    }

    private static boolean isVisible(ClassNode type) {
        return isVisible(type.access) && (type.nestHostClass == null || isVisible(CLASSES.get(type.nestHostClass)));
    }

    private static boolean isVisible(int access) {
        return (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0 && (access & Opcodes.ACC_SYNTHETIC) == 0;
    }

    private static Stream<FieldNode> fields(ClassNode type) {
        return type.fields.stream().filter(field -> isVisible(field.access));
    }

    private static Stream<MethodNode> methods(ClassNode type) {
        return type.methods.stream().filter(method -> isVisible(method.access));
    }

    private static boolean isReference(Type type) {
        return type.getSort() == Type.OBJECT || type.getSort() == Type.ARRAY;
    }

    private static boolean isNullability(AnnotationNode annotation) {
        return NULLABILITY.contains(annotation.desc);
    }

    private static <T> Stream<T> orEmpty(List<T> list) {
        return list == null ? Stream.empty() : list.stream();
    }
}
