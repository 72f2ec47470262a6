import java.io.IOException;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.InnerClassInfo;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a module's public API with the released one. {@code mvn verify} runs it for each module that has a baseline.
 *
 * <pre>
 * java ApiCheck.java CLASSES_DIRECTORY API_DIRECTORY    checks
 * java ApiCheck.java CLASSES_DIRECTORY                  prints the API, to save as released.txt at a release
 * </pre>
 *
 * <p>The API is a set of lines, one for each declaration. A line of released.txt that is gone, or a new abstract method
 * that users' classes would lack, must be copied to changes.txt, under a comment that gives the reason.
 */
final class ApiCheck {
    private static final int MEMBER_MODIFIERS =
            Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT;

    void main(String[] arguments) throws IOException {
        SortedSet<String> current = describeModule(Path.of(arguments[0]));
        if (arguments.length == 1) {
            current.forEach(IO::println);
            return;
        }
        Path changesFile = Path.of(arguments[1], "changes.txt");
        Set<String> released = readDeclarations(Path.of(arguments[1], "released.txt"));
        Set<String> listed = Files.exists(changesFile) ? readDeclarations(changesFile) : Set.of();
        List<String> unlisted = Stream.concat(
                        released.stream().filter(line -> !current.contains(line)),
                        current.stream().filter(line -> !released.contains(line) && breaksSubclasses(line, released)))
                .filter(line -> !listed.contains(line))
                .toList();
        if (!unlisted.isEmpty()) {
            System.err.println(
                    "These declarations of the released API were removed or changed, or are new and abstract."
                            + " Undo that, or list them in " + changesFile + " and in the changelog:");
            unlisted.forEach(System.err::println);
            System.exit(1);
        }
    }

    private static Set<String> readDeclarations(Path file) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean breaksSubclasses(String line, Set<String> released) {
        return line.contains(" abstract ")
                && released.contains(line.substring(0, line.indexOf(' ')) + " is extensible");
    }

    private static SortedSet<String> describeModule(Path classesDirectory) throws IOException {
        Map<String, ClassModel> types = new HashMap<>();
        try (Stream<Path> files = Files.walk(classesDirectory)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                ClassModel type = ClassFile.of().parse(file);
                types.put(type.thisClass().asInternalName(), type);
            }
        }
        Predicate<String> isExported = createExportFilter(types.get("module-info"));
        SortedSet<String> lines = new TreeSet<>();
        for (ClassModel type : types.values()) {
            if (isAccessible(type, types)
                    && isExported.test(type.thisClass().asSymbol().packageName())) {
                String name = type.thisClass().asInternalName().replace('/', '.');
                Stream.concat(describeType(type).stream(), describeInheritedMethods(type, types))
                        .forEach(fact -> lines.add(name + " " + fact));
            }
        }
        return lines;
    }

    private static Predicate<String> createExportFilter(ClassModel descriptor) {
        if (descriptor == null) {
            return packageName -> !packageName.contains(".internal");
        }
        return descriptor.findAttribute(Attributes.module()).orElseThrow().exports().stream()
                .filter(export -> export.exportsTo().isEmpty())
                .map(export -> export.exportedPackage().asSymbol().name())
                .collect(Collectors.toSet())::contains;
    }

    private static boolean isAccessible(ClassModel type, Map<String, ClassModel> types) {
        Optional<InnerClassInfo> nesting = type.findAttribute(Attributes.innerClasses()).stream()
                .flatMap(attribute -> attribute.classes().stream())
                .filter(inner -> inner.innerClass().equals(type.thisClass()))
                .findAny();
        return type.flags().has(AccessFlag.PUBLIC)
                && !type.flags().has(AccessFlag.SYNTHETIC)
                && nesting.map(inner -> inner.outerClass()
                                .filter(outer -> isAccessible(types.get(outer.asInternalName()), types))
                                .isPresent())
                        .orElse(true);
    }

    private static List<String> describeType(ClassModel type) {
        List<String> facts = new ArrayList<>();
        facts.add(type.flags().has(AccessFlag.INTERFACE) ? "is an interface" : "is a class");
        boolean isOpen = !type.flags().has(AccessFlag.FINAL)
                && type.findAttribute(Attributes.permittedSubclasses()).isEmpty();
        if (isOpen) {
            facts.add("is extensible");
        }
        if (!type.flags().has(AccessFlag.ABSTRACT)) {
            facts.add("is concrete");
        }
        type.findAttribute(Attributes.signature())
                .ifPresent(generic -> facts.add("has the signature " + generic.signature()));
        Stream.concat(type.superclass().stream(), type.interfaces().stream())
                .filter(parent -> !parent.asInternalName().equals("java/lang/Object"))
                .forEach(parent -> facts.add("extends " + parent.asInternalName()));
        for (FieldModel field : type.fields()) {
            if (isVisible(field.flags())) {
                String value = field.findAttribute(Attributes.constantValue())
                        .map(constant -> " = " + constant.constant().constantValue())
                        .orElse("");
                facts.add(describeMember(field.flags(), field.fieldName() + ":" + field.fieldType(), field) + value);
            }
        }
        type.methods().stream()
                .filter(ApiCheck::isApiMethod)
                .map(ApiCheck::describeMethod)
                .forEach(facts::add);
        return facts;
    }

    /** A method that moves to a superclass still links, so it counts as declared by each subclass. */
    private static Stream<String> describeInheritedMethods(ClassModel type, Map<String, ClassModel> types) {
        return type.superclass().map(parent -> types.get(parent.asInternalName())).stream()
                .flatMap(parent -> Stream.concat(
                        parent.methods().stream()
                                .filter(method -> isApiMethod(method)
                                        && !method.flags().has(AccessFlag.ABSTRACT)
                                        && !method.methodName().equalsString("<init>"))
                                .map(ApiCheck::describeMethod),
                        describeInheritedMethods(parent, types)));
    }

    /** Kotlin's callers link against its synthetic methods for default arguments, but not against its accessors. */
    private static boolean isApiMethod(MethodModel method) {
        return isVisible(method.flags())
                && !method.flags().has(AccessFlag.BRIDGE)
                && !method.methodName().stringValue().startsWith("access$");
    }

    private static String describeMethod(MethodModel method) {
        String exceptions = method.findAttribute(Attributes.exceptions()).stream()
                .flatMap(attribute -> attribute.exceptions().stream())
                .map(exception -> " throws " + exception.asInternalName())
                .collect(Collectors.joining());
        String declaration = method.methodName().stringValue() + method.methodType();
        return describeMember(method.flags(), declaration, method) + exceptions;
    }

    private static boolean isVisible(AccessFlags flags) {
        return flags.has(AccessFlag.PUBLIC) || flags.has(AccessFlag.PROTECTED);
    }

    private static String describeMember(AccessFlags flags, String declaration, AttributedElement member) {
        String generic = member.findAttribute(Attributes.signature())
                .map(attribute -> " as " + attribute.signature())
                .orElse("");
        return Modifier.toString(flags.flagsMask() & MEMBER_MODIFIERS) + " " + declaration + generic;
    }
}
