package dev.tenon.isolation.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * The memory of a process, from Linux's {@code /proc}. Immutable.
 *
 * @param usedBytes what is resident or swapped, without mapped files, which the kernel can evict
 * @param dataBytes the writable address space, which {@code RLIMIT_DATA} bounds
 */
public record ProcessMemory(long usedBytes, long dataBytes) {
    /** Zeros if the process has ended, or the system has no {@code /proc}. */
    public static ProcessMemory read(long pid) {
        try (InputStream stream = new FileInputStream("/proc/" + pid + "/status")) {
            String status = new String(stream.readAllBytes(), ISO_8859_1);
            return new ProcessMemory(
                    parseBytes(status, "RssAnon:") + parseBytes(status, "RssShmem:") + parseBytes(status, "VmSwap:"),
                    parseBytes(status, "VmData:"));
        } catch (IOException _) {
            return new ProcessMemory(0, 0);
        }
    }

    private static long parseBytes(String status, String field) {
        int start = status.indexOf(field);
        if (start < 0) {
            return 0;
        }
        String kilobytes = status.substring(start + field.length(), status.indexOf("kB", start));
        return Long.parseLong(kilobytes.strip()) * 1024;
    }
}
