package dev.tenon.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A page of the manual, with places for tables between {@code <!-- name -->} and {@code <!-- /name -->}. */
record Page(Path file) {
    void fill(String name, String content) throws IOException {
        String text = Files.readString(file);
        String open = "<!-- " + name + " -->\n";
        int start = text.indexOf(open);
        int end = text.indexOf("<!-- /" + name + " -->");
        if (start < 0 || end < start) {
            throw new IOException(file + " has no place for " + name);
        }
        Files.writeString(file, text.substring(0, start) + open + content + text.substring(end));
        System.out.println(content);
    }
}
