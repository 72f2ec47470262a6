package dev.tenon.files;

import dev.tenon.files.FileException.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Turns a file or directory on the class path into a path. */
public final class Resources {
    private Resources() {}

    /** The path of {@code resource}, which is copied into {@code staging} unless it is a local file. */
    public static Path locate(String resource, Staging staging) throws IOException {
        ClassLoader loader = Objects.requireNonNullElseGet(
                Thread.currentThread().getContextClassLoader(), Resources.class::getClassLoader);
        String name = resource.replaceAll("^/+|/$", "");
        // A jar need not have entries for its directories, so look for the file that makes a directory a model.
        for (String marker : FileStart.SAVED_MODEL_NAMES) {
            boolean named = ("/" + name).endsWith("/" + marker);
            URL url = loader.getResource(named ? name : name + "/" + marker);
            if (url != null) {
                return toPath(url, marker, staging);
            }
        }
        URL url = name.isEmpty() ? null : loader.getResource(name);
        if (url == null) {
            throw new FileException(Problem.NOT_FOUND, "no such file or directory is on the class path");
        }
        return toPath(url, "", staging);
    }

    /** The path of {@code url}, or of its directory if the URL is that of a {@code marker} file. */
    private static Path toPath(URL url, String marker, Staging staging) throws IOException {
        if (url.getProtocol().equals("file") || url.getProtocol().equals("jrt")) {
            try {
                return Path.of(url.toURI());
            } catch (URISyntaxException unescaped) {
                // File.toURL leaves spaces as they are, and some class loaders still use it.
                return Path.of(url.getPath());
            }
        }
        URLConnection connection = url.openConnection();
        // A cached jar is shared with others, and would stay open for good.
        connection.setUseCaches(false);
        if (connection instanceof JarURLConnection inJar) {
            try (JarFile jar = inJar.getJarFile()) {
                String entry = inJar.getEntryName();
                return fromJar(jar, entry.substring(0, entry.length() - marker.length()), staging);
            }
        }
        try (InputStream content = connection.getInputStream()) {
            return staging.copy(content);
        }
    }

    private static Path fromJar(JarFile jar, String name, Staging staging) throws IOException {
        JarEntry single = jar.getJarEntry(name);
        if (single != null && !single.isDirectory()) {
            try (InputStream content = jar.getInputStream(single)) {
                return staging.copy(content);
            }
        }
        String prefix = name.isEmpty() || name.endsWith("/") ? name : name + "/";
        List<JarEntry> files = jar.stream()
                .filter(entry -> !entry.isDirectory() && entry.getName().startsWith(prefix))
                .toList();
        Path directory = staging.createDirectory();
        for (JarEntry file : files) {
            try (InputStream content = jar.getInputStream(file)) {
                staging.add(directory, file.getName().substring(prefix.length()), content);
            }
        }
        return directory;
    }
}
