package dev.semel.spring.internal.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.InDoubtException;
import dev.semel.KeyReusedException;
import dev.semel.Operation;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.internal.Sha256;
import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.internal.context.CurrentRequest;
import dev.semel.spring.internal.context.InDoubtMarker;
import dev.semel.spring.internal.context.Principals;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The filter frees the key of a request whose durable work continues, so that a retry gets the result. That runs the
 * controller again, and one that makes up its keys would start the work twice. So such a request leaves a note of its first
 * durable call, which its retry must repeat. Use this only in a servlet application.
 */
public final class RequestRetries {
    /** Stored, so it must not change. */
    private static final String OPERATION = "semel-continued-request";

    private static final String FIRST_CALL = RequestRetries.class.getName();

    private final Operation<@Nullable Void> notes;

    public RequestRetries(Semel semel, Duration retention) {
        notes = semel.operation(OPERATION, Codec.none())
                .retention(retention)
                .whenInDoubt(Doubt.rerun())
                .build();
    }

    /** Returns whether the filter runs a request in doubt again only because its handler does nothing but durable work. */
    public static boolean onlyFetchesResult(HttpServletRequest request) {
        return ProtectedRequest.of(request)
                .filter(protection -> protection.isRerun() && !protection.hasDoubtPolicy())
                .isPresent();
    }

    public static InDoubtException stillInDoubt(Object method) {
        return new InDoubtException(
                method + " was not run: an earlier request with this idempotency key is in doubt, and this call could"
                        + " repeat its effect. Resolve that request's record",
                "");
    }

    /** Refuses to begin work for a request in doubt. The first one may have used another key, or had older code. */
    public void checkRerun(MethodDeclaration method, Supplier<State> stateOfCall) {
        if (CurrentRequest.find().filter(RequestRetries::onlyFetchesResult).isPresent()
                && stateOfCall.get() == State.ABSENT) {
            throw stillInDoubt(method);
        }
    }

    /** Refuses the first durable call of a retry, if the earlier request made another. */
    public void beforeCall(MethodDeclaration method, String key) {
        HttpServletRequest request = CurrentRequest.find().orElse(null);
        if (request == null || request.getAttribute(FIRST_CALL) != null) {
            return;
        }
        String requestKey = ProtectedRequest.of(request)
                .filter(protection -> !protection.isTransactional())
                .map(ProtectedRequest::key)
                .orElse(key);
        // A call under the request's own key needs no note, and most calls are.
        if (requestKey.equals(key)) {
            request.setAttribute(FIRST_CALL, key);
            return;
        }
        Call note = Call.of(noteKey(request, requestKey))
                .payload(method.annotation().name() + "\n" + key);
        try {
            notes.status(note);
        } catch (KeyReusedException e) {
            throw new InDoubtException(
                    method + " was not run: an earlier request with this idempotency key began durable work under"
                            + " another key, and this call could repeat it. Take the method's key from the request, so"
                            + " that each retry has the same one",
                    "");
        }
        request.setAttribute(FIRST_CALL, note);
    }

    /** Stores the note. Without it, a retry is not safe, and the request is left in doubt. */
    @SuppressWarnings("NullAway") // The note has no result.
    public void expectRetry(RefusedException continuing) {
        if (CurrentRequest.find().map(it -> it.getAttribute(FIRST_CALL)).orElse(null) instanceof Call note) {
            try {
                notes.run(note, attempt -> null);
            } catch (RuntimeException notStored) {
                continuing.addSuppressed(notStored);
                InDoubtMarker.addTo(continuing);
            }
        }
    }

    private static String noteKey(HttpServletRequest request, String requestKey) {
        Principal principal = Principals.current();
        String text =
                requestKey + "\n" + request.getRequestURI() + "\n" + (principal == null ? "" : principal.getName());
        return HexFormat.of().formatHex(Sha256.of(text.getBytes(UTF_8)));
    }
}
