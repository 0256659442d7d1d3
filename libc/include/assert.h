/* This can be included again, after NDEBUG has changed.  */
#undef assert

#ifdef NDEBUG
#define assert(test) ((void) 0)
#else
void __assertion_failed (const char *test, const char *file, int line);
#define assert(test) ((test) ? (void) 0 : __assertion_failed (#test, __FILE__, __LINE__))
#endif
