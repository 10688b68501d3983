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
    /** It says that it is open, though it reads its upload afresh each time. */
    private static final TypeSet OF_UPLOAD = new TypeSet("org.springframework.web.multipart.MultipartFileResource");

    private FileValues() {}

    /** Only what is at hand is read: a comparison must neither use up a stream nor fetch from a network. */
    static ValueNode contentOf(Object source) {
        if (source instanceof ByteArrayResource
                || source instanceof ClassPathResource
                || OF_UPLOAD.includes(source.getClass())
                || (source instanceof Resource resource && resource.isFile() && !resource.isOpen())) {
            return contentOf(((Resource) source).getFilename(), null, (Resource) source);
        }
        throw IncomparableException.of(source.getClass(), " without fetching it or using it up");
    }

    static ValueNode contentOf(@Nullable String name, @Nullable String mediaType, InputStreamSource source) {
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
