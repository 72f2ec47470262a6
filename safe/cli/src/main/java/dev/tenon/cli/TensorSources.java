package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.files.Staging;
import dev.tenon.io.Npy;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import dev.tenon.io.TensorJson;
import dev.tenon.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Gathers named tensors from {@code [NAME=]SOURCE} arguments. A file's content tells its format. */
final class TensorSources {
    private static final Pattern LITERAL =
            Pattern.compile("\\s*([\\[{\"].*|-?\\d[-+.\\deE]*|true|false|null|NaN|-?Infinity)\\s*", Pattern.DOTALL);
    private static final Pattern NAMED = Pattern.compile("([^=]+)=(.*)", Pattern.DOTALL);
    /** A first field, quoted or not, that a delimiter or another row follows. No JSON document starts like that. */
    private static final Pattern DELIMITED_TEXT =
            Pattern.compile("\\uFEFF?+\\s*+(\"[^\"]*+\"|[^\\[{\"\\s,;|]*+)([,;|]|\\s++\\S)");

    private static final String NPY = ".npy";

    private final List<TensorSpec> specs;
    private final InputStream stdin;
    private final Map<String, Tensor> tensors = new LinkedHashMap<>();
    private final Set<String> none = new HashSet<>();

    TensorSources(List<TensorSpec> specs, InputStream stdin) {
        this.specs = specs;
        this.stdin = stdin;
    }

    TensorJson.Inputs read(List<String> arguments) {
        for (String argument : arguments) {
            Matcher named = NAMED.matcher(argument);
            try {
                if (named.matches() && !LITERAL.matcher(argument).matches() && !Files.exists(Path.of(argument))) {
                    read(named.group(1), named.group(2));
                } else {
                    read(null, argument);
                }
            } catch (CharacterCodingException e) {
                throw new IllegalArgumentException(
                        argument + " is not npy, npz, safetensors, or JSON in UTF-8; save JSON as UTF-8", e);
            } catch (IOException e) {
                throw TenonException.of(e);
            }
        }
        return new TensorJson.Inputs(tensors, none);
    }

    private void read(@Nullable String name, String source) throws IOException {
        boolean literal = LITERAL.matcher(source).matches();
        if (literal && (name != null || !Files.exists(Path.of(source)))) {
            addJson(name, source, name == null ? "the JSON argument" : "the value of " + Names.quote(name));
            return;
        }
        Path path = Path.of(source);
        if (source.isEmpty() || (!source.equals("-") && !Files.exists(path))) {
            throw new IllegalArgumentException("no such file: " + source
                    + (name == null ? "" : "; to give text, put it in JSON's quotes: '" + name + "=\"text\"'"));
        }
        if (Files.isDirectory(path) && name == null) {
            readDirectory(path);
            return;
        }
        // A pipe can be read only once, and its start is needed twice.
        try (Staging staging = new Staging()) {
            readFile(name, source.equals("-") ? staging.copy(stdin) : staging.local(path), source);
        }
    }

    private void readDirectory(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            List<Path> files = entries.filter(file -> file.toString().endsWith(NPY))
                    .filter(file -> !stem(file).startsWith("._"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new IllegalArgumentException("the directory " + directory + " holds no .npy files");
            }
            files.forEach(file -> add(stem(file), Npy.read(file)));
        }
    }

    private void readFile(@Nullable String name, Path file, String source) throws IOException {
        String start;
        try (InputStream stream = Files.newInputStream(file)) {
            start = new String(stream.readNBytes(9), ISO_8859_1);
        }
        if (start.startsWith("\u0093NUMPY")) {
            add(name != null ? name : nameFor(source), Npy.read(file));
        } else if (start.startsWith("PK")) {
            addAll(name, Npz.read(file), source);
        } else if (start.endsWith("\0\0\0\0{")) {
            addAll(name, SafeTensors.read(file), source);
        } else if (start.indexOf('\0') >= 0) {
            throw new CharacterCodingException();
        } else {
            addJson(name, Files.readString(file, UTF_8), source.equals("-") ? "stdin" : source);
        }
    }

    private void addAll(@Nullable String name, Map<String, Tensor> file, String source) {
        if (name == null && !file.keySet().equals(Set.of("arr_0"))) {
            file.forEach(this::add);
        } else if (file.size() == 1) {
            add(name != null ? name : nameFor(source), file.values().iterator().next());
        } else {
            throw new IllegalArgumentException(source + " holds " + Names.list(file.keySet())
                    + ", which keep their names; leave out " + name + "=");
        }
    }

    private void addJson(@Nullable String name, String json, String source) {
        TensorJson.Inputs inputs;
        try {
            inputs = name == null ? TensorJson.read(json, specs) : TensorJson.read(name, json, specs);
        } catch (IllegalArgumentException e) {
            if (DELIMITED_TEXT.matcher(json).lookingAt()) {
                throw new IllegalArgumentException(
                        source + " is CSV or other delimited text, but an input must be npy, npz, safetensors or JSON; "
                                + "write the rows as JSON, such as [[1, 2], [3, 4]], or save them with numpy.save",
                        e);
            }
            throw TenonException.addContext("Cannot read " + source, e);
        }
        inputs.tensors().forEach(this::add);
        for (String absent : inputs.none()) {
            checkNew(absent);
            none.add(absent);
        }
    }

    /** The name of a tensor that was given without one: the file's, or else the only one there is. */
    private String nameFor(String source) {
        List<String> names = specs.stream().map(TensorSpec::name).toList();
        List<String> required = specs.stream()
                .filter(spec -> !spec.optional())
                .map(TensorSpec::name)
                .toList();
        String stem = stem(Path.of(source));
        if (names.contains(stem) || names.stream().anyMatch(name -> stem.startsWith(name + "."))) {
            return stem;
        }
        if (names.size() == 1 || required.size() == 1) {
            return (names.size() == 1 ? names : required).get(0);
        }
        throw new IllegalArgumentException(
                "give the tensor name of " + source + " as NAME=" + source + "; the names are " + Names.list(names));
    }

    private void add(String name, Tensor tensor) {
        checkNew(name);
        tensors.put(name, tensor);
    }

    private void checkNew(String name) {
        if (tensors.containsKey(name) || none.contains(name)) {
            throw new IllegalArgumentException(Names.quote(name) + " is given twice");
        }
    }

    private static String stem(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("\\.npy$", "");
    }
}
