//go:build !purego

#include "textflag.h"

// lane = lane.low * X8.low + lane.high * X8.high + the lane's next 16 bytes
#define FOLD(lane, offset) \
	MOVOU     offset(SI), X10 \
	MOVO      lane, X9        \
	PCLMULQDQ $0x00, X8, lane \
	PCLMULQDQ $0x11, X8, X9   \
	PXOR      X10, lane       \
	PXOR      X9, lane

#define LOAD(lane, offset) MOVOU offset(SI), lane
#define STORE(lane, offset) MOVOU lane, offset(DI)

#define EACH_LANE(do) \
	do(X0, 0); do(X1, 16); do(X2, 32); do(X3, 48); \
	do(X4, 64); do(X5, 80); do(X6, 96); do(X7, 112)

// func fold(folded *[stride]byte, data []byte, multipliers *[2]uint64)
TEXT ·fold(SB), NOSPLIT, $0-40
	MOVQ  folded+0(FP), DI
	MOVQ  data_base+8(FP), SI
	MOVQ  data_len+16(FP), CX
	MOVQ  multipliers+32(FP), AX
	MOVOU (AX), X8
	EACH_LANE(LOAD)

next:
	ADDQ $128, SI
	SUBQ $128, CX
	JZ   done
	EACH_LANE(FOLD)
	JMP  next

done:
	EACH_LANE(STORE)
	RET
