/* The one C++ function of the project; see shortest.cpp. */
#ifndef NSIFT_BASE_SHORTEST_H
#define NSIFT_BASE_SHORTEST_H

#ifdef __cplusplus
extern "C" {
#endif

char *shortest_double(char *at, char *end, double value);

#ifdef __cplusplus
}
#endif

#endif
