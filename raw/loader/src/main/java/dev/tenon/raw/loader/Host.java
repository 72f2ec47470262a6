package dev.tenon.raw.loader;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.Loader;

/** The platform that this JVM runs on, and what its failures to load a library mean. */
final class Host {
    private static final List<String> SUPPORTED = List.of("linux-x86_64", "linux-arm64", "macosx-arm64");

    private Host() {}

    static String platform() {
        return Loader.Detector.getPlatform();
    }

    static boolean isMacOs() {
        return platform().startsWith("macosx");
    }

    static boolean isSupported() {
        return SUPPORTED.contains(platform()) && !runsOnMusl();
    }

    static void requireSupported() throws IOException {
        if (!SUPPORTED.contains(platform())) {
            String alternative = platform().startsWith("windows")
                    ? "Run the application in WSL 2 or in a Linux container."
                    : "Run the application in a Linux container on x86-64 or arm64.";
            throw new IOException("there are no binaries for " + platform() + ". The platforms are "
                    + String.join(", ", SUPPORTED) + ". " + alternative);
        }
        if (runsOnMusl()) {
            throw new IOException("this system uses musl, as Alpine does, and the binaries need glibc."
                    + " Use an image such as Debian 12 or Ubuntu 22.04.");
        }
    }

    /** The file name of a library given in JavaCPP's notation: {@code gomp@.1} is {@code libgomp.so.1}. */
    static String fileName(String library) {
        int at = library.indexOf('@');
        String name = at < 0 ? library : library.substring(0, at);
        String version = at < 0 ? "" : library.substring(at + 1);
        return "lib" + name + (isMacOs() ? version + ".dylib" : ".so" + version);
    }

    /** What to do about an error message of the dynamic linker, for a library in {@code directory}. */
    static String suggestFix(String errorMessage, Path directory) {
        Path ownLibstdcxx = directory.resolve("libstdc++.so.6");
        if ((errorMessage.contains("GLIBCXX") || errorMessage.contains("CXXABI")) && Files.exists(ownLibstdcxx)) {
            return "An older libstdc++ is already in the process. Start the JVM with LD_PRELOAD=" + ownLibstdcxx + ".";
        }
        if (errorMessage.contains("GLIBC") || errorMessage.contains("CXXABI") || errorMessage.contains("libstdc++")) {
            return "The system's glibc or libstdc++ is too old. Use a newer one, as in Debian 12 or Ubuntu 22.04.";
        }
        if (errorMessage.contains("failed to map segment")) {
            return "The directory may be mounted noexec, or the process may be out of address space. "
                    + LibraryCache.HOW_TO_SET;
        }
        if (errorMessage.contains("undefined symbol")) {
            return "Another version of this runtime is in the process or on the class path. Keep only Tenon's.";
        }
        if (errorMessage.contains("No such file")) {
            return "Install that library, or add its directory to LD_LIBRARY_PATH.";
        }
        return "If a file in Tenon's cache is damaged, delete its directory: the next start extracts it again.";
    }

    private static boolean runsOnMusl() {
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            return new String(maps.readAllBytes(), ISO_8859_1).contains("/ld-musl-");
        } catch (IOException noProcFileSystem) {
            return false;
        }
    }
}
