package dev.tenon.cli;

import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time such as {@code 2} or {@code 0.5}. */
final class Seconds implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        if (!text.matches("(\\d{1,7}|\\d{0,7}\\.\\d+)s?")) {
            throw new TypeConversionException("'" + text + "' is not a number of seconds, such as 2 or 0.5");
        }
        return Duration.ofNanos(Math.round(Double.parseDouble(text.replace("s", "")) * 1e9));
    }
}
