package dev.semel.spring.internal.value;

import dev.semel.internal.Sha256;
import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.value.ValueNode.Member;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.InputStreamSource;
import org.springframework.core.io.Resource;

/** Compares files by what is in them, without holding that in memory. */
final class FileValues {
    /** This class reports that it is open, but it reads its upload from the start each time. */
    private static final TypeSet OF_UPLOAD = new TypeSet("org.springframework.web.multipart.MultipartFileResource");

    private FileValues() {}

    /** Reads only local data: a comparison must not use up a stream or fetch from a network. */
    static ValueNode nodeOf(Object source) {
        if (source instanceof ByteArrayResource
                || source instanceof ClassPathResource
                || OF_UPLOAD.includes(source.getClass())
                || (source instanceof Resource resource && resource.isFile() && !resource.isOpen())) {
            return nodeOf(((Resource) source).getFilename(), null, (Resource) source);
        }
        throw IncomparableException.of(source.getClass(), " without fetching it or using it up");
    }

    static ValueNode nodeOf(@Nullable String name, @Nullable String mediaType, InputStreamSource source) {
        MessageDigest digest = Sha256.newDigest();
        try (InputStream content = source.getInputStream()) {
            content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        } catch (IOException e) {
            throw new IncomparableException("a file that cannot be read", e);
        }
        return new ValueNode.Members(
                "file",
                List.of(
                        Member.untyped("content", digest.digest()),
                        Member.untyped("mediaType", mediaType),
                        Member.untyped("name", name)));
    }
}
