/* Starting, ending, and the calls into Linux.  The library's files are compiled as one, this first.  */

#include <stdlib.h>

enum
{
  SYSTEM_READ = 3,
  SYSTEM_WRITE = 4,
  SYSTEM_GETPID = 20,
  SYSTEM_KILL = 37,
  SYSTEM_BRK = 45,
  SYSTEM_EXIT_GROUP = 252,
  SIGNAL_ABORT = 6
};

int __system_call (int number, int first, int second, int third);
int main (int count, char **arguments, char **environment);

/* The two things that C cannot say.  */
asm ("	.globl _start\n"
     "_start:\n"
     "	movl %esp, %eax\n"
     "	andl $-16, %esp\n"
     "	subl $12, %esp\n"
     "	pushl %eax\n"
     "	call __start\n"
     "__system_call:\n"
     "	pushl %ebx\n"
     "	movl 8(%esp), %eax\n"
     "	movl 12(%esp), %ebx\n"
     "	movl 16(%esp), %ecx\n"
     "	movl 20(%esp), %edx\n"
     "	int $0x80\n"
     "	popl %ebx\n"
     "	ret");

/* The kernel leaves the number of arguments on the stack, then they, then the environment.  */
void __start (int *stack)
{
  char **arguments = (char **) (stack + 1);
  exit (main (*stack, arguments, arguments + *stack + 1));
}

void exit (int status)
{
  __system_call (SYSTEM_EXIT_GROUP, status, 0, 0);
}

void abort (void)
{
  __system_call (SYSTEM_KILL, __system_call (SYSTEM_GETPID, 0, 0, 0), SIGNAL_ABORT, 0);
  __builtin_trap ();
}
