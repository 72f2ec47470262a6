package dev.tenon.files;

import dev.tenon.files.FileException.Problem;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A zip file whose entries hold what they claim. {@link ZipFile} alone checks neither sizes nor checksums. */
public final class Archive implements Closeable {
    /** No deflate stream expands further. */
    private static final int MAX_DEFLATE_RATIO = 1032;

    private final ZipFile zip;
    private final List<? extends ZipEntry> files;

    private Archive(ZipFile zip, long length) throws FileException {
        this.zip = zip;
        this.files = zip.stream().filter(entry -> !entry.isDirectory()).toList();
        Set<String> names = new HashSet<>();
        long room = length;
        for (ZipEntry file : files) {
            long stored = file.getCompressedSize();
            long ratio = file.getMethod() == ZipEntry.STORED ? 1 : MAX_DEFLATE_RATIO;
            if (stored < 0 || stored > room || file.getSize() < 0 || file.getSize() > stored * ratio) {
                throw corrupt(Names.quote(file.getName()) + " claims more than the file holds");
            }
            if (!names.add(file.getName())) {
                throw corrupt(Names.quote(file.getName()) + " occurs twice");
            }
            room -= stored;
        }
    }

    /** Opens a file on the default file system. */
    public static Archive open(Path path) throws IOException {
        ZipFile zip = null;
        Archive archive = null;
        try {
            zip = new ZipFile(path.toFile());
            archive = new Archive(zip, Files.size(path));
            return archive;
        } catch (ZipException | EOFException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw corrupt(e);
        } finally {
            if (archive == null && zip != null) {
                zip.close();
            }
        }
    }

    /** The entries that aren't directories, in the archive's order. */
    public List<? extends ZipEntry> files() {
        return files;
    }

    public long expandedSize() {
        return files.stream().mapToLong(ZipEntry::getSize).sum();
    }

    /** An entry's content. The stream throws rather than give too much, and at its end if anything was wrong. */
    public InputStream read(ZipEntry file) throws IOException {
        return new Content(zip.getInputStream(file), file);
    }

    /** Checks the size and the checksum of each entry that {@code filter} accepts. */
    public void verify(Predicate<ZipEntry> filter) throws IOException {
        byte[] discarded = new byte[1 << 17];
        for (ZipEntry file : files.stream().filter(filter).toList()) {
            try (InputStream content = read(file)) {
                int count;
                do {
                    count = content.read(discarded);
                } while (count >= 0);
            }
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private static FileException corrupt(Exception cause) {
        return corrupt(Text.printable(String.valueOf(cause.getMessage())));
    }

    private static FileException corrupt(String detail) {
        return new FileException(Problem.CORRUPT, "the zip archive is truncated or corrupt: " + detail);
    }

    private static final class Content extends CheckedInputStream {
        private final ZipEntry file;
        private long length;

        Content(InputStream stream, ZipEntry file) {
            super(stream, new CRC32());
            this.file = file;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int offset, int count) throws IOException {
            if (count == 0) {
                return 0;
            }
            int got;
            try {
                got = super.read(target, offset, count);
            } catch (ZipException | EOFException e) {
                throw corrupt(e);
            }
            length += Math.max(got, 0);
            if (got < 0 ? length != file.getSize() : length > file.getSize()) {
                throw corrupt(Names.quote(file.getName()) + " doesn't have the size that it claims");
            }
            // PyTorch can be told to leave checksums out, and then writes 0.
            if (got < 0 && file.getCrc() != 0 && file.getCrc() != getChecksum().getValue()) {
                throw corrupt(Names.quote(file.getName()) + " fails its checksum");
            }
            return got;
        }
    }
}
