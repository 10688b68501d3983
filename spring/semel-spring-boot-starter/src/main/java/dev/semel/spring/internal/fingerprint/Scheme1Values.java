package dev.semel.spring.internal.fingerprint;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;
import org.springframework.web.multipart.MultipartFile;

/** The data inside library types, whose own fields are no part of a request and change between versions. */
final class Scheme1Values {
    private static final ObjectReader EXACT =
            new ObjectMapper().readerFor(Object.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private Scheme1Values() {}

    /** The maps, lists and scalars of a tree. Either Jackson prints its trees as JSON. */
    static @Nullable Object contentOfTree(Object tree) {
        try {
            return tree.toString().isEmpty() ? null : EXACT.readValue(tree.toString());
        } catch (IOException e) {
            throw new IllegalArgumentException("its arguments hold a JSON tree that cannot be read", e);
        }
    }

    static Object contentOfUpload(Object upload) {
        MultipartFile file = (MultipartFile) upload;
        MessageDigest digest = Scheme1Digest.tagged('b');
        try (InputStream content = file.getInputStream()) {
            content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read an uploaded file", e);
        }
        return Arrays.asList(file.getOriginalFilename(), file.getContentType(), digest.digest());
    }

    /** The body alone: a retry's headers may differ. */
    static @Nullable Object contentOfEntity(Object entity) {
        return ((HttpEntity<?>) entity).getBody();
    }
}
