package dev.tenon.cli;

import dev.tenon.text.Tokenizer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A text file that has been checked and counted, so that a bad line is reported before any work is done.
 *
 * @param lineCount the number of lines up to the last one that isn't blank
 * @param blankCount how many of those have nothing but whitespace
 * @param trailingBlankCount the number of blank lines after them
 */
record LineFile(Path file, Charset charset, long lineCount, long blankCount, long trailingBlankCount) {
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    /** @param name the file as the user gave it, for messages */
    static LineFile scan(Path file, Charset charset, String name) throws IOException {
        long lineCount = 0;
        long blankCount = 0;
        long trailingBlankCount = 0;
        try (BufferedReader reader = open(file, charset)) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (line.indexOf('\0') >= 0) {
                    throw new IllegalArgumentException(name + " is not " + charset + " text: line " + (lineCount + 1)
                            + " has a NUL character; remove it, or give --encoding if the file is UTF-16");
                }
                lineCount++;
                blankCount += line.isBlank() ? 1 : 0;
                trailingBlankCount = line.isBlank() ? trailingBlankCount + 1 : 0;
                if (line.length() > Tokenizer.MAX_TEXT_LENGTH) {
                    throw new IllegalArgumentException("line " + lineCount + " of " + name + " has " + line.length()
                            + " characters, but the limit is " + Tokenizer.MAX_TEXT_LENGTH);
                }
            }
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(
                    name + " is not " + charset
                            + " text; save it as UTF-8, or give its --encoding, such as UTF-16 or windows-1252",
                    e);
        }
        return new LineFile(
                file, charset, lineCount - trailingBlankCount, blankCount - trailingBlankCount, trailingBlankCount);
    }

    /** A reader at the first line. */
    BufferedReader open() throws IOException {
        return open(file, charset);
    }

    /** A byte order mark is not part of the first text. */
    private static BufferedReader open(Path file, Charset charset) throws IOException {
        BufferedReader reader = Files.newBufferedReader(file, charset);
        try {
            reader.mark(1);
            if (reader.read() != BYTE_ORDER_MARK) {
                reader.reset();
            }
            return reader;
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }
}
