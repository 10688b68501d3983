package dev.semel.gateway.internal.admin;

/** Ends a request with an error status. The message is for the person who sent it. */
final class AdminRequestException extends RuntimeException {
    private final int status;

    AdminRequestException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    int status() {
        return status;
    }
}
