package dev.tenon.torch.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.torch.internal.boxed.Operator;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * The source files of an archive that libtorch refused to compile. It compiles every branch of every function, so one
 * operator from a newer PyTorch fails the load even if the model never calls it. Each such statement is replaced by one
 * that raises {@link #MISSING_OPERATOR}, and the loader then checks that none is reachable.
 */
final class SavedCode {
    /** The start of the message that a replaced statement raises. */
    static final String MISSING_OPERATOR = "libtorch lacks the operators ";

    private static final int MAX_SOURCE_BYTES = 64 << 20;
    private static final Pattern SOURCE = Pattern.compile("[^/]+/code/.*\\.py");
    private static final Pattern STRING = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"");

    /** Saved code calls {@code aten::x} as {@code torch.x} and any other operator as {@code ops.space.x}. */
    private static final Pattern CALL = Pattern.compile("(?<![\\w.])(?:torch|ops\\.(?!prim\\.)(\\w+))\\.(\\w+)\\(");

    private final Path archive;
    private final Set<String> unknownOperators = new TreeSet<>();
    private final Map<String, String> patchedSources = new HashMap<>();
    private boolean optimizedForInference;

    SavedCode(Path archive) throws IOException {
        this.archive = archive;
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (SOURCE.matcher(entry.getName()).matches()) {
                    try (InputStream in = zip.getInputStream(entry)) {
                        addSource(entry.getName(), new String(in.readNBytes(MAX_SOURCE_BYTES), UTF_8));
                    }
                }
            }
        }
    }

    /** All of them, where libtorch reports only the first. */
    Set<String> getUnknownOperators() {
        return unknownOperators;
    }

    /** Whether the module was saved after {@code torch.jit.optimize_for_inference}, which drops its weights. */
    boolean isOptimizedForInference() {
        return optimizedForInference;
    }

    /** Writes a copy of the archive that has the replaced statements. */
    void writePatched(Path target) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile());
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(target)))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (ZipEntry entry : Collections.list(zip.entries())) {
                // Debug records hold offsets into the original source.
                if (patchedSources.containsKey(entry.getName().replaceFirst("\\.debug_pkl$", ""))) {
                    continue;
                }
                out.putNextEntry(new ZipEntry(entry.getName()));
                try (InputStream in = zip.getInputStream(entry)) {
                    in.transferTo(out);
                }
            }
            for (Map.Entry<String, String> source : patchedSources.entrySet()) {
                out.putNextEntry(new ZipEntry(source.getKey()));
                out.write(source.getValue().getBytes(UTF_8));
            }
        }
    }

    /** Saved code has one statement on each line. The rest of a replaced statement's block is dropped with it. */
    private void addSource(String entry, String source) {
        optimizedForInference |= source.contains("ops.prim.ConstantMKLDNNTensor(");
        StringBuilder patched = new StringBuilder();
        int droppedIndent = Integer.MAX_VALUE;
        boolean changed = false;
        for (String line : source.lines().toList()) {
            List<String> unknown = findUnknownOperators(line);
            unknownOperators.addAll(unknown);
            int indent = line.length() - line.stripLeading().length();
            if (indent >= droppedIndent || line.isBlank()) {
                continue;
            }
            droppedIndent = unknown.isEmpty() ? Integer.MAX_VALUE : indent;
            changed |= !unknown.isEmpty();
            patched.append(
                            unknown.isEmpty()
                                    ? line
                                    : " ".repeat(indent) + "raise AssertionError(\"" + MISSING_OPERATOR + unknown
                                            + "\")")
                    .append('\n');
        }
        if (changed) {
            patchedSources.put(entry, patched.toString());
        }
    }

    private static List<String> findUnknownOperators(String line) {
        return CALL.matcher(STRING.matcher(line).replaceAll(""))
                .results()
                .map(SavedCode::getOperatorName)
                .filter(name -> Operator.overloads(name).isEmpty())
                .toList();
    }

    private static String getOperatorName(MatchResult call) {
        return (call.group(1) == null ? "aten" : call.group(1)) + "::" + call.group(2);
    }
}
