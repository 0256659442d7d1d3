#pragma once

int isalnum (int), isalpha (int), isdigit (int), islower (int), isprint (int);
int isspace (int), isupper (int), isxdigit (int), tolower (int), toupper (int);
