package dev.tenon.samples;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.commonmark.ext.heading.anchor.HeadingAnchorExtension;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** A project's README and {@code docs} directory, checked against its sources. */
final class Manual {
    private static final Parser MARKDOWN = Parser.builder()
            .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
            .build();
    private static final HtmlRenderer WITH_ANCHORS = HtmlRenderer.builder()
            .extensions(List.of(HeadingAnchorExtension.create()))
            .build();

    /** Where the examples of each language must come from. */
    private static final Map<String, Sources> SOURCES = Map.of(
            "java", new Sources("samples", ".java"),
            "kotlin", new Sources("samples", ".kt"),
            "scala", new Sources("samples", ".scala"),
            "python", new Sources("", ".py"));

    private record Sources(String directory, String suffix) {}

    private record Found<T extends Node>(Path page, T node) {}

    private final Path root;

    Manual(Path root) {
        this.root = root;
    }

    /** The location of each example that no source file holds as consecutive lines. */
    List<String> findUnmatchedExamples() throws IOException {
        List<String> unmatched = new ArrayList<>();
        for (Found<FencedCodeBlock> block : all(FencedCodeBlock.class)) {
            Sources sources = SOURCES.get(block.node().getInfo().split(" ", -1)[0]);
            if (sources != null && !holds(sources, block.node().getLiteral())) {
                unmatched.add(formatLocation(block));
            }
        }
        return unmatched;
    }

    /** The location and target of each relative link or image whose file or heading doesn't exist. */
    List<String> findBrokenLinks() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Found<Node> found : all(Node.class)) {
            String target = found.node() instanceof Link link
                    ? link.getDestination()
                    : found.node() instanceof Image image ? image.getDestination() : null;
            if (target != null && !resolves(found.page(), URI.create(target))) {
                broken.add(formatLocation(found) + " " + target);
            }
        }
        return broken;
    }

    private boolean holds(Sources sources, String example) throws IOException {
        String expected = withoutLayout(example);
        for (Path file : files(root.resolve(sources.directory()), sources.suffix())) {
            if (withoutLayout(Files.readString(file)).contains(expected)) {
                return true;
            }
        }
        return false;
    }

    /** Every line between two line breaks, so that only whole lines match. */
    private static String withoutLayout(String code) {
        return ("\n" + code + "\n").replaceAll("\\s*\n\\s*", "\n");
    }

    private static boolean resolves(Path page, URI target) throws IOException {
        if (target.isAbsolute()) {
            return true;
        }
        Path file = target.getPath().isEmpty() ? page : page.resolveSibling(target.getPath());
        if (!Files.exists(file)) {
            return false;
        }
        return target.getFragment() == null
                || !file.toString().endsWith(".md")
                || WITH_ANCHORS.render(parse(file)).contains(" id=\"" + target.getFragment() + "\"");
    }

    private <T extends Node> List<Found<T>> all(Class<T> kind) throws IOException {
        List<Found<T>> found = new ArrayList<>();
        for (Path page : files(root, ".md")) {
            if (page.endsWith("README.md") || page.startsWith(root.resolve("docs"))) {
                collect(page, parse(page), kind, found);
            }
        }
        return found;
    }

    private static <T extends Node> void collect(Path page, Node node, Class<T> kind, List<Found<T>> found) {
        if (kind.isInstance(node)) {
            found.add(new Found<>(page, kind.cast(node)));
        }
        for (Node child = node.getFirstChild(); child != null; child = child.getNext()) {
            collect(page, child, kind, found);
        }
    }

    private static Node parse(Path page) throws IOException {
        return MARKDOWN.parse(Files.readString(page));
    }

    private String formatLocation(Found<?> found) {
        int line = found.node().getSourceSpans().get(0).getLineIndex() + 1;
        return root.relativize(found.page()) + ":" + line;
    }

    /** Leaves out build output, which may hold a stale copy of an example. */
    private static List<Path> files(Path directory, String suffix) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(directory, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                boolean skipped = directory.endsWith("target") || directory.endsWith(".git");
                return skipped ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(suffix)) {
                    files.add(file);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return files;
    }
}
