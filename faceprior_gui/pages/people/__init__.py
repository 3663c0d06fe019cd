"""The people page: who is who, and the means to mend it."""
